import { useId, useMemo } from "preact/hooks";
import { language, t } from "../../i18n";
import { mayVisit } from "../../state/allowed";
import { memberName, members } from "../../state/members";
import { pluginName, plugins } from "../../state/plugins";
import { type Address, go, momentOf, spans } from "./address";
import { actorName, isOwn, tokenNames } from "./clients";
import type { Entry } from "./feed";
import { actionWords, outcomeWords, wordedActions, wordedOutcomes } from "./wording";

/** The newest entries add to the choices what no list has: a plugin that is gone, a revoked token, an API method. */
const entriesSampled = 1000;

interface Props {
  address: Address;
  wholeLog: boolean;
  seen?: Entry[];
}

type Option = [value: string, words: string];

export function Filters({ address, wholeLog, seen }: Props) {
  const [installed, tokens] = [plugins.value?.data ?? [], tokenNames.value];
  const sample = useMemo(() => seen?.slice(0, entriesSampled) ?? [], [seen]);
  const choices = (field: "pluginId" | "action" | "outcome" | "actor", known: (string | undefined)[]) =>
    [
      ...new Set([
        ...known,
        ...sample.filter((entry) => field !== "actor" || isOwn(entry)).map((entry) => entry[field]),
      ]),
    ].filter((value): value is string => !!value);
  const bind = (name: keyof Address) => ({
    value: address[name] ?? "",
    onChange: (value: string) => go({ ...address, [name]: value }),
  });
  const codes = choices("outcome", [...wordedOutcomes, address.outcome]).filter(
    (code) => code !== "ok" && code !== "failed",
  );
  const actors = [...(wholeLog ? ["host", "plugin"] : []), ...(tokens?.keys() ?? []), address.actor];
  return (
    <div class="activity-filters">
      {mayVisit("members") && (
        <Select
          label={t("team.auditOf")}
          none={t("team.auditOwn")}
          options={[
            ["all", t("team.auditAll")],
            ...sorted(members.state.value?.data?.map(({ id }) => id) ?? [], memberName),
          ]}
          {...bind("user")}
        />
      )}
      <Select
        label={t("activity.plugin")}
        options={sorted(choices("pluginId", [...installed.map(({ id }) => id), address.plugin]), (id) =>
          pluginName(id),
        )}
        {...bind("plugin")}
      />
      {wholeLog && (
        <Select
          label={t("activity.action")}
          options={sorted(choices("action", [...wordedActions, address.action]), (name) => actionWords(name) ?? name)}
          {...bind("action")}
        />
      )}
      <Select
        label={t("activity.outcome")}
        options={[
          ["ok", outcomeWords("ok")],
          ["failed", t("activity.anyFailure")],
          // A code that borrows another's words is listed as itself, to tell the two apart.
          ...sorted(codes, (code) => (wordedOutcomes.includes(code) ? outcomeWords(code) : code)),
        ]}
        {...bind("outcome")}
      />
      <Select label={t("activity.who")} options={sorted(choices("actor", actors), actorName)} {...bind("actor")} />
      <Select
        label={t("activity.time")}
        options={[...spans.map((span): Option => [span, t(`activity.last.${span}`)]), ["range", t("activity.range")]]}
        value={address.time ?? ""}
        onChange={(time) => go({ ...address, time, from: "", to: "" })}
      />
      {address.time === "range" && (
        <>
          <Moment label={t("activity.from")} {...bind("from")} />
          <Moment label={t("activity.to")} {...bind("to")} />
        </>
      )}
    </div>
  );
}

function sorted(values: string[], wordsOf: (value: string) => string): Option[] {
  const { compare } = new Intl.Collator(language);
  return values.map((value): Option => [value, wordsOf(value)]).sort((a, b) => compare(a[1], b[1]));
}

interface FieldProps {
  label: string;
  value: string;
  onChange(value: string): void;
}

function Select({ label, value, options, none, onChange }: FieldProps & { options: Option[]; none?: string }) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select id={id} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        <option value="">{none ?? t("activity.any")}</option>
        {options.map(([option, words]) => (
          <option key={option} value={option}>
            {words}
          </option>
        ))}
      </select>
    </div>
  );
}

/** The address has the moment in UTC, so that a link means the same everywhere. The field has local time. */
function Moment({ label, value, onChange }: FieldProps) {
  const id = useId();
  const at = momentOf(value);
  const local = at && new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
  return (
    <div class="field moment">
      <label for={id}>{label}</label>
      {/* Not controlled: a date that is half typed has no value, and would be wiped. */}
      <input
        id={id}
        type="datetime-local"
        defaultValue={local}
        onChange={(event) => onChange(momentOf(event.currentTarget.value)?.toISOString() ?? "")}
      />
    </div>
  );
}
