import { useEffect, useState } from "react";

/** Return a JSON value once it has stayed the same for a moment, and whether it is the latest. */
export function useSettled<T>(value: T, milliseconds = 300): [T, boolean] {
  const text = JSON.stringify([value]);
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), milliseconds);
    return () => clearTimeout(timer);
  }, [text, milliseconds]);
  return [(JSON.parse(settled) as [T])[0], settled === text];
}
