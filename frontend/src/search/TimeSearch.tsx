import { Search } from "lucide-react";
import { useEffect, useRef, useState, type FormEvent, type KeyboardEvent } from "react";
import { enter, useKeys } from "../ui/keys";
import { TimeAnswer } from "./TimeAnswer";
import "./search.css";

/** The box that looks up a time. The server reads the text, so it takes what the API takes. */
export function TimeSearch() {
  const [text, setText] = useState("");
  const [asked, setAsked] = useState<string>();
  const box = useRef<HTMLDivElement>(null);
  const input = useRef<HTMLInputElement>(null);

  useEffect(() => {
    const listening = new AbortController();
    const closeFromOutside = ({ target }: Event) => {
      if (!box.current?.contains(target as Node)) setAsked(undefined);
    };
    document.addEventListener("pointerdown", closeFromOutside, listening);
    document.addEventListener("focusin", closeFromOutside, listening);
    return () => listening.abort();
  }, []);

  useKeys({ "/": () => enter(input.current) });

  const submit = (event: FormEvent) => {
    event.preventDefault();
    setAsked(text.trim() || undefined);
  };
  const close = () => {
    setAsked(undefined);
    input.current?.focus();
  };
  const navigate = (event: KeyboardEvent) => {
    if (event.key === "Escape") {
      event.preventDefault();
      if (asked) close();
      else input.current?.blur();
    }
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("input, li button")];
    stops[stops.findIndex((stop) => stop === event.target) + by]?.focus();
  };

  return (
    <div ref={box} className="search" role="search" onKeyDown={navigate}>
      <form onSubmit={submit}>
        <Search />
        <input
          ref={input}
          className="field"
          aria-label="GPS time or date"
          placeholder="GPS time or date"
          autoComplete="off"
          spellCheck={false}
          maxLength={100}
          value={text}
          onChange={({ target, nativeEvent }) => {
            setText(target.value);
            if ((nativeEvent as InputEvent).inputType === "insertFromPaste") {
              setAsked(target.value.trim() || undefined);
            }
          }}
        />
        <kbd aria-hidden>/</kbd>
      </form>
      {asked && <TimeAnswer asked={asked} onOpen={() => setAsked(undefined)} />}
    </div>
  );
}
