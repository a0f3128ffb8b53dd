import { activity } from "./zh-CN/activity";
import { authorize } from "./zh-CN/authorize";
import { cards } from "./zh-CN/cards";
import { people } from "./zh-CN/people";
import { plugin } from "./zh-CN/plugin";
import { settings } from "./zh-CN/settings";
import { sharing } from "./zh-CN/sharing";
import { shell } from "./zh-CN/shell";
import { store } from "./zh-CN/store";
import { welcome } from "./zh-CN/welcome";

export const zhCN = {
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
