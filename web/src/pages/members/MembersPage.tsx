import { useState } from "preact/hooks";
import { api, unwrap } from "../../api/client";
import { t } from "../../i18n";
import { host } from "../../state/host";
import { type Member, members } from "../../state/members";
import { Copyable } from "../../ui/Copyable";
import { Failed } from "../../ui/Failed";
import { LineForm } from "../../ui/LineForm";
import { Loading } from "../../ui/Loading";
import { PageHead } from "../../ui/PageHead";
import { Section } from "../../ui/Section";
import { VirtualList } from "../../ui/VirtualList";
import { SearchBox } from "../store/SearchBox";
import { MemberRow } from "./MemberRow";
import "../store/store.css";
import "./members.css";

const rowHeight = 69;

export function MembersPage() {
  const list = members.state.value;
  return (
    <>
      <PageHead title={t("place.members")} lead={t("members.lead")} />
      <Invite />
      {!list && <Loading />}
      {list?.error && <Failed error={list.error} onRetry={members.refresh} />}
      {list?.data && <Roster all={list.data.filter(({ status }) => status !== "removed")} />}
    </>
  );
}

function Invite() {
  const [invited, setInvited] = useState<string>();
  const invite = async (email: string) =>
    setInvited((await unwrap(api.POST("/v1/members", { body: { email } }))).email);
  return (
    <Section title={t("members.inviteTitle")}>
      <div class="panel panel-row stacked">
        <LineForm
          label={t("members.email")}
          placeholder="name@example.com"
          action={t("members.invite")}
          onSubmit={invite}
        />
        <p class="hint" role="status">
          {invited ? t("members.invited", { email: invited }) : t("members.inviteNote")}
        </p>
        {invited && <Copyable text={host.value?.url ?? location.origin} />}
      </div>
    </Section>
  );
}

function Roster({ all }: { all: Member[] }) {
  const [query, setQuery] = useState("");
  const sought = query.trim().toLowerCase();
  const shown = all.filter(({ id, email, name }) => [id, email, name].join(" ").toLowerCase().includes(sought));
  const admins = all.filter(({ admin, status }) => admin && status === "active");
  const title = t("members.total", { total: all.length });
  return (
    <Section title={title}>
      <SearchBox label={t("members.search")} value={query} onSearch={setQuery} />
      {shown.length === 0 ? (
        <p class="panel panel-row hint">{t("members.none")}</p>
      ) : (
        <VirtualList items={shown} label={title} keyOf={({ id }) => id} rowHeight={rowHeight} class="panel store-list">
          {(member) => <MemberRow member={member} lastAdmin={admins.length === 1 && admins[0] === member} />}
        </VirtualList>
      )}
    </Section>
  );
}
