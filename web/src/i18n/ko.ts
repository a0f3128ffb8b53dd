import { activity } from "./ko/activity";
import { authorize } from "./ko/authorize";
import { cards } from "./ko/cards";
import { people } from "./ko/people";
import { plugin } from "./ko/plugin";
import { settings } from "./ko/settings";
import { sharing } from "./ko/sharing";
import { shell } from "./ko/shell";
import { store } from "./ko/store";
import { welcome } from "./ko/welcome";

export const ko = {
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
