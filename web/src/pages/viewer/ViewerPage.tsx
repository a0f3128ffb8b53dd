import { LogOut } from "lucide-preact";
import { ReadOnlyCard } from "../../cards/ReadOnlyCard";
import { t } from "../../i18n";
import { ConnectionState, OfflineBanner } from "../../shell/Connection";
import { signOut } from "../../state/auth";
import { cards } from "../../state/interactions";
import { plugins } from "../../state/plugins";
import { Brand } from "../../ui/Brand";
import { Button } from "../../ui/Button";
import { Chip } from "../../ui/Chip";
import { ErrorText } from "../../ui/ErrorText";
import { Section } from "../../ui/Section";
import { PluginIcon } from "../plugin/PluginIcon";
import { StateChip } from "../plugin/StateChip";
import "./viewer.css";

/** More would push the plugins out of a thumb's reach. */
const mostCardsShown = 20;

/** All that a viewer's token may read, whatever the address. */
export function ViewerPage() {
  const waiting = cards.value;
  const list = plugins.value;
  return (
    <>
      <OfflineBanner />
      <div class="viewer">
        <header>
          <Brand />
          <Chip>{t("viewer.readOnly")}</Chip>
          <ConnectionState />
          <Button variant="quiet" label={t("shell.signOut")} onClick={signOut}>
            <LogOut />
          </Button>
        </header>
        <main>
          <section class="section" aria-live="polite">
            <h1>{t("dock.title")}</h1>
            {waiting.length === 0 && <p class="panel panel-row muted">{t("viewer.nothing")}</p>}
            {waiting.slice(0, mostCardsShown).map((card) => (
              <ReadOnlyCard key={card.requestId} card={card} />
            ))}
            {waiting.length > mostCardsShown && (
              <p class="muted">{t("common.more", { total: waiting.length - mostCardsShown })}</p>
            )}
          </section>
          <Section title={t("shell.plugins")}>
            <ErrorText>{list?.error}</ErrorText>
            {list?.data && (
              <ul class="panel">
                {list.data.length === 0 && <li class="panel-row muted">{t("shell.noPlugins")}</li>}
                {list.data.map((plugin) => (
                  <li key={plugin.id} class="panel-row status-line">
                    <PluginIcon plugin={plugin} />
                    <span class="nav-name">{plugin.name}</span>
                    <StateChip plugin={plugin} />
                  </li>
                ))}
              </ul>
            )}
          </Section>
        </main>
      </div>
    </>
  );
}
