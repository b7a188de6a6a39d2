import { CircleCheck, LogOut, UserRound } from "lucide-react";
import { useState, type FormEvent } from "react";
import { useChangePassword, useMe, useSignOut, type Me } from "../api/account";
import { Choice } from "../ui/Choice";
import { Dialog } from "../ui/Dialog";
import { TextField, typed } from "../ui/fields";
import { capitalised } from "../ui/format";
import { Refusal } from "../ui/Notice";
import { Accounts } from "./Accounts";
import { ROLES, setAuthor, useAuthor } from "./identity";
import { Tokens } from "./Tokens";

export function AccountMenu() {
  const me = useMe().data;
  const author = useAuthor();
  const [open, setOpen] = useState(false);
  if (!me) return null;
  const close = () => setOpen(false);
  const local = me.via === "loopback";
  const name = me.name ?? author;
  const title = local ? "Your name" : "Account";
  return (
    <>
      <button
        className="button icon"
        title={name ? `${title}: ${name}` : title}
        aria-label={name ? `${title}: ${name}` : title}
        onClick={() => setOpen(true)}
      >
        {name ? <span className="initial">{[...name][0].toUpperCase()}</span> : <UserRound />}
      </button>
      {open && (
        <Dialog title={title} wide={!local} onClose={close}>
          {local ? <YourName author={author} onDone={close} /> : <SignedIn me={me} />}
        </Dialog>
      )}
    </>
  );
}

function YourName({ author, onDone }: { author?: string; onDone: () => void }) {
  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    setAuthor(typed(event.currentTarget, "author"));
    onDone();
  };
  return (
    <form className="stack" onSubmit={submit}>
      <p className="muted">
        No one signs in to this server. If you give a name, the history shows it beside your labels.
        It is kept in this browser.
      </p>
      <div className="fields-row">
        <TextField label="Name" name="author" defaultValue={author} maxLength={100} data-first />
        <button className="button primary">Save</button>
      </div>
    </form>
  );
}

function SignedIn({ me }: { me: Me }) {
  const signOut = useSignOut();
  const tabs = [
    "API tokens",
    ...(me.via === "password" ? ["Password"] : []),
    ...(me.role === "admin" ? ["Accounts"] : []),
  ];
  const [tab, setTab] = useState(tabs[0]);
  return (
    <>
      <div className="row">
        <div className="breaks">
          <h3 className="row">
            {me.name} <span className="badge accent">{capitalised(me.role)}</span>
          </h3>
          <small>
            {me.role === "viewer" && `${ROLES.viewer} `}
            {me.via === "password" ? "Signed in with a password." : "Signed in by single sign-on."}
          </small>
        </div>
        {me.via === "password" && (
          <button className="button pushed" onClick={() => signOut.mutate()}>
            <LogOut /> Sign out
          </button>
        )}
      </div>
      <Refusal error={signOut.error} />
      {tabs.length > 1 && (
        <Choice label="Section" options={tabs.map((t) => [t, t])} value={tab} onChange={setTab} />
      )}
      {tab === "Accounts" ? <Accounts me={me} /> : tab === "Password" ? <Password /> : <Tokens />}
    </>
  );
}

function Password() {
  const change = useChangePassword();
  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    const form = event.currentTarget;
    const body = { current: typed(form, "current"), new: typed(form, "new") };
    change.mutate(body, { onSuccess: () => form.reset() });
  };
  const secret = { type: "password", required: true };
  return (
    <form className="stack" onSubmit={submit}>
      <p className="muted">A new password signs out your other browsers. Tokens keep working.</p>
      <div className="fields-row">
        <TextField
          label="Current password"
          name="current"
          autoComplete="current-password"
          {...secret}
        />
        <TextField label="New password" name="new" autoComplete="new-password" {...secret} />
        <button className="button primary" disabled={change.isPending}>
          Change
        </button>
      </div>
      <Refusal error={change.error} />
      {change.isSuccess && (
        <p className="callout good" role="status">
          <CircleCheck /> Your password has been changed.
        </p>
      )}
    </form>
  );
}
