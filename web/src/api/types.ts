import type { components } from "./schema.gen";

type Schemas = components["schemas"];

export type Access = Schemas["Access"];
export type Action = Schemas["Action"];
export type Card = Schemas["Card"];
export type Destination = Schemas["Destination"];
export type Failure = Schemas["Failure"];
export type Host = Schemas["Host"];
export type HostEvent = Schemas["Event"];
export type OAuthStatus = Schemas["OAuthStatus"];
export type Outcome = Schemas["Outcome"];
export type PluginDetail = Schemas["PluginDetail"];
export type PluginSummary = Schemas["PluginSummary"];
export type Review = Schemas["Review"];
export type SecretStatus = Schemas["SecretStatus"];
export type Step = Schemas["Step"];
export type Tool = Schemas["Tool"];
