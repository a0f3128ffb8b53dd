import { api, unwrap } from "../api/client";
import { resource } from "./resource";

export const providers = resource(async () => (await unwrap(api.GET("/v1/providers"))).providers);

export const grants = resource(async () => (await unwrap(api.GET("/v1/grants"))).grants);
