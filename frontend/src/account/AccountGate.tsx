import type { FormEvent, ReactNode } from "react";
import { useMe, useSignIn } from "../api/account";
import logo from "../logo.svg";
import { TextField, typed } from "../ui/fields";
import { Refusal, Waiting } from "../ui/Notice";
import "./account.css";

/** Show the page to those who may see it, and the sign-in form to the rest. */
export function AccountGate({ children }: { children: ReactNode }) {
  const me = useMe();
  if (me.data) return children;
  return (
    <main className="gate">
      {me.data === null ? <SignIn /> : <Waiting what="Glitchscope" queries={[me]} />}
    </main>
  );
}

function SignIn() {
  const signIn = useSignIn();
  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    const form = event.currentTarget;
    signIn.mutate({ name: typed(form, "name"), password: typed(form, "password") });
  };
  return (
    <form className="card stack" onSubmit={submit}>
      <img src={logo} alt="" />
      <h1>Sign in to Glitchscope</h1>
      <TextField
        label="Name"
        name="name"
        autoComplete="username"
        autoCapitalize="none"
        required
        autoFocus
      />
      <TextField
        label="Password"
        name="password"
        type="password"
        autoComplete="current-password"
        required
      />
      <Refusal error={signIn.error} />
      <button className="button primary" disabled={signIn.isPending}>
        Sign in
      </button>
      <small>An admin of this server can give you an account, or a new password.</small>
    </form>
  );
}
