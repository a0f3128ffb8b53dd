import { useEffect } from "preact/hooks";
import { t } from "../../i18n";
import { host, isAdmin, loadHost } from "../../state/host";
import { tokens } from "../../state/settings";
import { Copyable } from "../../ui/Copyable";
import { ErrorText } from "../../ui/ErrorText";
import { Loading } from "../../ui/Loading";
import { PageHead } from "../../ui/PageHead";
import { Section } from "../../ui/Section";
import { Pairing } from "./Pairing";
import { TokenList } from "./TokenList";
import "./settings.css";

export function PhonePage() {
  // The machine may have joined another network since the console was opened.
  useEffect(() => void loadHost(), []);
  const addresses = host.value?.deviceUrls;
  const list = tokens.state.value;
  const devices = list?.data?.filter(({ role }) => role === "viewer");
  return (
    <>
      <PageHead title={t("phone.title")} lead={t("phone.lead")} />
      {addresses?.length ? <Pairing addresses={addresses} /> : <MakeReachable />}
      <Section title={t("phone.devices")}>
        {!list && <Loading />}
        <ErrorText>{list?.error}</ErrorText>
        {devices?.length === 0 && <p class="panel panel-row hint">{t("phone.noDevices")}</p>}
        {devices && devices.length > 0 && <TokenList label={t("phone.devices")} tokens={devices} />}
      </Section>
    </>
  );
}

function MakeReachable() {
  if (!isAdmin.value)
    return (
      <Section title={t("phone.unreachable")}>
        <p class="muted">{t("team.askAdmin")}</p>
      </Section>
    );
  const { origin, port } = new URL(host.value?.url ?? location.origin);
  return (
    <Section title={t("phone.unreachable")} note={t("phone.loopback")}>
      <div class="panel">
        <div class="panel-row stacked">
          <div>
            <h3>{t("phone.lan")}</h3>
            <p class="hint">{t("phone.lanNote")}</p>
          </div>
          <Copyable text={`plughost serve --addr 0.0.0.0:${port || 80}`} />
        </div>
        <div class="panel-row stacked">
          <div>
            <h3>{t("phone.proxy")}</h3>
            <p class="hint">{t("phone.proxyNote", { url: origin })}</p>
          </div>
          <Copyable text={`plughost serve --addr 127.0.0.1:${port || 80} --public-url https://plughost.example.com`} />
        </div>
      </div>
    </Section>
  );
}
