import type { FormEvent } from "react";
import { useCreateToken, useRevokeToken, useTokens } from "../api/account";
import { SelectField, TextField, typed } from "../ui/fields";
import { moment } from "../ui/format";
import { Refusal, Waiting } from "../ui/Notice";

export function Tokens() {
  const tokens = useTokens();
  const create = useCreateToken();
  const revoke = useRevokeToken();
  if (!tokens.data) return <Waiting what="your tokens" queries={[tokens]} />;
  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    const form = event.currentTarget;
    const body = { name: typed(form, "name"), days: +typed(form, "days") || null };
    create.mutate(body, { onSuccess: () => form.reset() });
  };
  const made = tokens.data.some(({ id }) => id === create.data?.id) && create.data;
  return (
    <>
      <p className="muted">
        A token lets a script act as you. Send it as <code>Authorization: Bearer TOKEN</code>.
      </p>
      <form className="fields-row" onSubmit={submit}>
        <TextField label="What it is for" name="name" maxLength={100} required />
        <SelectField label="Expires" name="days" defaultValue="90">
          <option value="30">In 30 days</option>
          <option value="90">In 90 days</option>
          <option value="365">In a year</option>
          <option value="">Never</option>
        </SelectField>
        <button className="button primary" disabled={create.isPending}>
          Make a token
        </button>
      </form>
      <Refusal error={create.error ?? revoke.error} />
      {made && (
        <div className="callout good secret">
          <TextField
            key={made.id}
            label="Your new token"
            hint="Copy it now. It is not shown again."
            value={made.secret}
            readOnly
            autoFocus
            onFocus={(event) => event.target.select()}
          />
        </div>
      )}
      {tokens.data.length > 0 && (
        <table className="table listing" aria-label="Your tokens">
          <thead>
            <tr>
              <th>For</th>
              <th>Made</th>
              <th>Expires</th>
              <td />
            </tr>
          </thead>
          <tbody>
            {tokens.data.map(({ id, name, created, expires }) => (
              <tr key={id}>
                <th scope="row" className="wrapping">
                  {name}
                </th>
                <td>{moment(created)}</td>
                <td>{expires ? moment(expires) : "Never"}</td>
                <td>
                  <button className="button quiet" onClick={() => revoke.mutate(id)}>
                    Revoke
                  </button>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </>
  );
}
