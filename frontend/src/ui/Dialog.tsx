import { X } from "lucide-react";
import { useEffect, useId, useRef, type ReactNode } from "react";
import { createPortal } from "react-dom";
import "./pages.css";

interface Props {
  title: string;
  onClose: () => void;
  wide?: boolean;
  children: ReactNode;
}

/**
 * A modal dialog, open for as long as it is mounted. Escape closes it. The focus starts on
 * the control that has `data-first`, if any.
 */
export function Dialog({ title, onClose, wide, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current!.showModal();
    dialog.current!.querySelector<HTMLElement>("[data-first]")?.focus();
    return () => opener?.focus();
  }, []);
  return createPortal(
    <dialog
      ref={dialog}
      className={wide ? "dialog panel roomy" : "dialog panel"}
      aria-labelledby={id}
      onClose={onClose}
      // The keys of the view behind it are not meant.
      onKeyDown={(event) => event.stopPropagation()}
    >
      <header className="row">
        <h2 id={id} className="clipped">
          {title}
        </h2>
        <button className="button icon pushed" title="Close" onClick={onClose}>
          <X />
        </button>
      </header>
      <div className="stack scrolls">{children}</div>
    </dialog>,
    document.body,
  );
}
