import {
  Activity,
  Blocks,
  Code,
  Compass,
  KeyRound,
  MessagesSquare,
  Palette,
  ShieldCheck,
  Smartphone,
  Sparkles,
  Store,
  Users,
} from "lucide-preact";
import { t } from "../i18n";
import { pluginName } from "../state/plugins";
import type { Route } from "../state/route";

export const placeIcons = {
  welcome: Compass,
  plugins: Blocks,
  market: Store,
  activity: Activity,
  sessions: MessagesSquare,
  members: Users,
  appearance: Palette,
  tokens: KeyRound,
  providers: Sparkles,
  access: ShieldCheck,
  phone: Smartphone,
  embedding: Code,
};

export function titleOf(place: Route): string {
  return place.page === "plugin" ? pluginName(place.pluginId) : t(`place.${place.page}`);
}
