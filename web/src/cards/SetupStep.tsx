import { ActionStep } from "./ActionStep";
import { SecretStep } from "./SecretStep";
import type { StepProps } from "./steps";

export function SetupStep(props: StepProps) {
  const { action } = props.step;
  const field = action?.kind === "inline_form" && action.form?.fields[0];
  return field ? <SecretStep {...props} actionId={action.id} field={field} /> : <ActionStep {...props} />;
}
