/** A sentence from the server, which puts commands and values in backticks. */
export function Quoted({ text, as: Tag = "code" }: { text: string; as?: "code" | "i" }) {
  return text.split("`").map((part, at) => (at % 2 ? <Tag key={at}>{part}</Tag> : part));
}
