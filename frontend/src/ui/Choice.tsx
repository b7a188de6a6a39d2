import type { ReactNode } from "react";

interface Props<T> {
  label: string;
  options: (readonly [value: T, text: ReactNode])[];
  value: T | undefined;
  onChange: (value: T) => void;
}

/** A row of buttons, of which at most one is pressed. */
export function Choice<T extends string | number>({ label, options, value, onChange }: Props<T>) {
  return (
    <div className="choice" role="group" aria-label={label}>
      {options.map(([option, text]) => (
        <button
          type="button"
          key={option}
          aria-pressed={option === value}
          onClick={() => onChange(option)}
        >
          {text}
        </button>
      ))}
    </div>
  );
}
