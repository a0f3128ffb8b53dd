import type { components } from "./schema.gen";

type Schemas = components["schemas"];

export type Access = Schemas["Access"];
export type Action = Schemas["Action"];
export type Badge = Schemas["Badge"];
export type Card = Schemas["Card"];
export type Choice = Question["choices"][number];
export type Connection = Schemas["Connection"];
export type ConnectionsStatus = Schemas["ConnectionsStatus"];
export type Destination = Schemas["Destination"];
export type DirectoryList = Schemas["DirectoryList"];
export type Failure = Schemas["Failure"];
export type Grant = Schemas["GrantInfo"];
export type Host = Schemas["Host"];
export type HostEvent = Schemas["Event"];
export type OAuthStatus = Schemas["OAuthStatus"];
export type Outcome = Schemas["Outcome"];
export type PluginDetail = Schemas["PluginDetail"];
export type PluginSummary = Schemas["PluginSummary"];
export type PolicyUpdate = Schemas["PolicyUpdate"];
export type Provider = Schemas["Provider"];
export type Question = Schemas["Question"];
export type ResultCard = Schemas["ResultCard"];
export type Review = Schemas["Review"];
export type SecretStatus = Schemas["SecretStatus"];
export type Step = Schemas["Step"];
export type Tool = Schemas["Tool"];
