import type { Destination } from "../../../api/types";
import { DestinationNote } from "../../../cards/DestinationNote";
import { t } from "../../../i18n";
import { Chip } from "../../../ui/Chip";

interface Props {
  label: string;
  given: boolean;
  expired?: boolean;
  optional?: boolean;
  /** The hosts of connections. */
  hosts?: string[];
  destination?: Destination;
}

/** A credential that is the team's to provide, of which there is nothing to read or change. */
export function ProvidedRow({ label, given, expired, optional, hosts, destination }: Props) {
  const state = expired ? "expired" : given ? "provided" : "missing";
  return (
    <div class="panel-row stacked">
      <div>
        <div class="labelled">
          <h3>{label}</h3>
          {state === "missing" && optional ? (
            <Chip>{t("value.optional")}</Chip>
          ) : (
            <Chip tone={state === "provided" ? "success" : "warning"}>{t(`sharing.state.${state}`)}</Chip>
          )}
        </div>
        {hosts && <p>{hosts.join(", ")}</p>}
        <p class="hint">{t(`sharing.hint.${state}`)}</p>
        <DestinationNote destination={destination && { ...destination, signInHost: undefined }} />
      </div>
    </div>
  );
}
