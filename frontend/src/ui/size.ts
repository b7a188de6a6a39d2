import { useLayoutEffect, useState, type RefObject } from "react";

/** The inner size of an element in CSS pixels, which is 0 by 0 until it has been laid out. */
export function useSize(element: RefObject<HTMLElement | null>) {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const own = element.current!;
    const observer = new ResizeObserver(() =>
      setSize({ width: own.clientWidth, height: own.clientHeight }),
    );
    observer.observe(own);
    return () => observer.disconnect();
  }, [element]);
  return size;
}
