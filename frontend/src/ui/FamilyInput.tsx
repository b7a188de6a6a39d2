import { useId, type ComponentProps } from "react";
import { useFamilies } from "../api/clusters";

/** A box for a family's name, which offers those in use. */
export function FamilyInput(input: ComponentProps<"input">) {
  const id = useId();
  return (
    <>
      <input className="field" list={id} maxLength={100} autoComplete="off" {...input} />
      <datalist id={id}>
        {useFamilies().data?.map(({ id, name }) => (
          <option key={id} value={name} />
        ))}
      </datalist>
    </>
  );
}
