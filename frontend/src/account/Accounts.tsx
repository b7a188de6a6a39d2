import { useState, type FormEvent } from "react";
import { useAccounts, useChangeAccount, useCreateAccount, type Me } from "../api/account";
import type { Schemas } from "../api/client";
import { SelectField, TextField, typed } from "../ui/fields";
import { capitalised } from "../ui/format";
import { Refusal, Waiting } from "../ui/Notice";
import { ROLES } from "./identity";

type Account = Schemas["AccountRecord"];

const ROLE_OPTIONS = Object.entries(ROLES).map(([role, about]) => (
  <option key={role} value={role} title={about}>
    {capitalised(role)}
  </option>
));

export function Accounts({ me }: { me: Me }) {
  const accounts = useAccounts();
  const create = useCreateAccount();
  if (!accounts.data) return <Waiting what="the accounts" queries={[accounts]} />;
  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    const form = event.currentTarget;
    const role = typed(form, "role") as Me["role"];
    const body = { name: typed(form, "name"), role, password: typed(form, "password") || null };
    create.mutate(body, { onSuccess: () => form.reset() });
  };
  return (
    <>
      <p className="muted">
        Viewers look and export. Analysts also label, add data and retrain. Admins also delete runs
        and manage accounts. An account is never deleted, so a name on a label means one person.
      </p>
      <form className="fields-row" aria-label="New account" onSubmit={submit}>
        <TextField label="Name" name="name" autoComplete="off" required />
        <SelectField label="Role" name="role" defaultValue="analyst">
          {ROLE_OPTIONS}
        </SelectField>
        <TextField
          label="Password"
          name="password"
          type="password"
          autoComplete="new-password"
          placeholder="None, for single sign-on"
        />
        <button className="button primary" disabled={create.isPending}>
          Add
        </button>
      </form>
      <Refusal error={create.error} />
      <table className="table listing" aria-label="Accounts">
        <thead>
          <tr>
            <th>Name</th>
            <th>Role</th>
            <td />
          </tr>
        </thead>
        <tbody>
          {accounts.data.map((account) => (
            <Row key={account.id} account={account} own={account.name === me.name} />
          ))}
        </tbody>
      </table>
    </>
  );
}

/** An admin's own row cannot be changed here, so that no slip locks them out. */
function Row({ account: { id, name, role, disabled }, own }: { account: Account; own: boolean }) {
  const change = useChangeAccount();
  const [resetting, setResetting] = useState(false);
  const reset = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    const password = typed(event.currentTarget, "password");
    change.mutate({ id, password }, { onSuccess: () => setResetting(false) });
  };
  return (
    <tr>
      <th scope="row" className="wrapping">
        {name} {own && <span className="badge">You</span>}
        {disabled && <span className="badge warning">Disabled</span>}
        {change.isSuccess && change.variables.password && <small> has a new password</small>}
        <Refusal error={change.error} />
      </th>
      <td>
        <select
          className="field"
          aria-label={`Role of ${name}`}
          value={change.isPending ? (change.variables.role ?? role) : role}
          disabled={own}
          onChange={(event) => change.mutate({ id, role: event.target.value as Me["role"] })}
        >
          {ROLE_OPTIONS}
        </select>
      </td>
      <td>
        {resetting ? (
          <form className="actions" onSubmit={reset}>
            <input
              className="field"
              aria-label={`New password of ${name}`}
              placeholder="New password"
              name="password"
              type="password"
              autoComplete="new-password"
              required
              autoFocus
            />
            <button className="button">Set</button>
            <button type="button" className="button quiet" onClick={() => setResetting(false)}>
              Cancel
            </button>
          </form>
        ) : (
          !own && (
            <div className="actions">
              <button className="button quiet" onClick={() => setResetting(true)}>
                Set password
              </button>
              <button
                className="button quiet"
                title={disabled ? undefined : "Ends its sessions and tokens"}
                onClick={() => change.mutate({ id, disabled: !disabled })}
              >
                {disabled ? "Enable" : "Disable"}
              </button>
            </div>
          )
        )}
      </td>
    </tr>
  );
}
