import { activity } from "./ja/activity";
import { authorize } from "./ja/authorize";
import { cards } from "./ja/cards";
import { people } from "./ja/people";
import { plugin } from "./ja/plugin";
import { settings } from "./ja/settings";
import { sharing } from "./ja/sharing";
import { shell } from "./ja/shell";
import { store } from "./ja/store";
import { welcome } from "./ja/welcome";

export const ja = {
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
