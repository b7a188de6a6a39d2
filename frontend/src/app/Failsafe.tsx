import { CircleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Notice } from "../ui/Notice";

/** Without this, a fault in one view would leave the whole page blank. */
export class Failsafe extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  render() {
    if (!this.state.error) return this.props.children;
    return (
      <Notice icon={<CircleAlert />} title="This view has failed">
        <p role="alert">{this.state.error.message}</p>
        <p>Nothing that was saved is lost. Reload the page, or start again without its filters.</p>
        <a className="button" href="/">
          Start again
        </a>
      </Notice>
    );
  }
}
