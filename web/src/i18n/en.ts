import { activity } from "./en/activity";
import { authorize } from "./en/authorize";
import { cards } from "./en/cards";
import { people } from "./en/people";
import { plugin } from "./en/plugin";
import { settings } from "./en/settings";
import { sharing } from "./en/sharing";
import { shell } from "./en/shell";
import { store } from "./en/store";
import { welcome } from "./en/welcome";

export const en = {
  ...activity,
  ...authorize,
  ...cards,
  ...people,
  ...plugin,
  ...settings,
  ...sharing,
  ...shell,
  ...store,
  ...welcome,
};
