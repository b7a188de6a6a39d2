import { Upload } from "lucide-react";
import { useState } from "react";
import "./pages.css";

interface Props {
  label: string;
  hint: string;
  multiple?: boolean;
  onFiles: (files: File[]) => void;
}

/** A place to drop files on. It is a real file input, stretched, so clicks and keys work too. */
export function FileDrop({ label, hint, multiple, onFiles }: Props) {
  const [over, setOver] = useState(false);
  return (
    <div className={over ? "file-drop over" : "file-drop"}>
      <Upload />
      <b aria-hidden>{label}</b>
      <small>{hint}</small>
      <input
        type="file"
        aria-label={label}
        multiple={multiple}
        onDragEnter={() => setOver(true)}
        onDragLeave={() => setOver(false)}
        onDrop={() => setOver(false)}
        onChange={({ target }) => {
          if (target.files?.length) onFiles([...target.files]);
          target.value = ""; // so that the same file, once corrected, can be chosen again
        }}
      />
    </div>
  );
}
