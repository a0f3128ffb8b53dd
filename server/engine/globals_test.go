package engine

import (
	"strings"
	"testing"

	"plughost/server/engine/wire"
)

func TestTheScriptSeesNoBindings(t *testing.T) {
	p := start(t, "\uFEFF#!/usr/bin/env node\nvar top = this, imported = import('js/runtime.js');"+evalScript, newHost())
	wantValues(t, p, map[string]string{
		`[typeof module, typeof require, typeof process, typeof host, typeof std, typeof os].every((t) => t === "undefined")`: `true`,
		`self === globalThis && top === self`:                                               `true`,
		`Object.getOwnPropertyNames(globalThis).filter((n) => /^(_|host|runtime)/.test(n))`: `[]`,
		`imported.catch((e) => e.name)`:                                                     `"ReferenceError"`,
	})
}

func TestAScriptMayReplaceGlobals(t *testing.T) {
	p := start(t, `var URL = 1; function btoa() { return 2 }; const crypto = 3; fetch = 4;`+evalScript, newHost())
	wantEqual(t, evaluate(t, p, `[URL, btoa(), crypto, fetch, atob("YQ")]`), `[1,2,3,4,"a"]`)
}

func TestTextGlobals(t *testing.T) {
	wantValues(t, start(t, evalScript, newHost()), map[string]string{
		`[...new TextEncoder().encode("é\0\ud83d")]`:                                                         `[195,169,0,239,191,189]`,
		`new TextEncoder().encode().length`:                                                                  `0`,
		`new TextEncoder().encodeInto("a😀", new Uint8Array(4))`:                                              `{"read":1,"written":1}`,
		`new TextDecoder().decode()`:                                                                         `""`,
		`new TextDecoder().decode(Uint8Array.of(0, 239, 187, 191, 97).subarray(1))`:                          `"a"`,
		`new TextDecoder().decode(Uint8Array.of(240, 159, 97, 255).buffer)`:                                  "\"\uFFFDa\uFFFD\"",
		`new TextDecoder("gb2312").decode(Uint8Array.of(196, 227))`:                                          `"你"`,
		`new TextDecoder("utf8", {fatal: true}).decode(Uint8Array.of(255))`:                                  `"threw TypeError"`,
		`new TextDecoder("utf8", {fatal: true}).decode(Uint8Array.of(239, 191, 189))`:                        "\"\uFFFD\"",
		`new TextDecoder("klingon")`:                                                                         `"threw RangeError"`,
		`d = new TextDecoder(); [240, 159, 152, 128].map((b) => d.decode(Uint8Array.of(b), {stream: true}))`: `["","","","😀"]`,
		`[btoa("ÿ\0a"), btoa(""), atob(" /w\nBh "), atob("YQ"), atob("YR==")]`:                               `["/wBh","","ÿ\u0000a","a","a"]`,
		`atob(btoa("é".repeat(100000))) === "é".repeat(100000)`:                                              `true`,
		`btoa("你")`:   `"threw InvalidCharacterError"`,
		`atob("YQ=")`: `"threw InvalidCharacterError"`,
		`atob("Y")`:   `"threw InvalidCharacterError"`,
		`atob("-_")`:  `"threw InvalidCharacterError"`,
	})
}

func TestURLGlobals(t *testing.T) {
	wantValues(t, start(t, evalScript, newHost()), map[string]string{
		`u = new URL("../b c?x=1#h", "HTTPS://u:p@Bücher.example:443/a/z/"); [u, u.origin, u.username, u.port, u.hash]`: `["https://u:p@xn--bcher-kva.example/a/b%20c?x=1#h","https://xn--bcher-kva.example","u","","#h"]`,
		`u = new URL("https://a.example/?x=1&x=2&y"); u.searchParams.set("x", "é &!"); u.href`:                          `"https://a.example/?x=%C3%A9+%26%21&y="`,
		`u = new URL("https://a.example/?x=1"); u.searchParams.delete("x"); u.port = 8; u.href`:                         `"https://a.example:8/"`,
		`u = new URL("https://a.example/"); q = u.searchParams; u.search = "k=v"; q.get("k")`:                           `"v"`,
		`[...new URLSearchParams("?a=%zz+%C3%A9&&b=c=d")]`:                                                              `[["a","%zz é"],["b","c=d"]]`,
		`q = new URLSearchParams({b: 1, a: 2}); q.append("a", 0); q.sort(); [String(q), q.size, q.has("a", "1")]`:       `["a=2&a=0&b=1",3,false]`,
		`new URL("/relative")`: `"threw TypeError"`,
		`[URL.canParse("x:y"), URL.parse("nope"), new URL("x:y").origin]`: `[true,null,"null"]`,
	})
}

func TestOtherGlobals(t *testing.T) {
	wantValues(t, start(t, evalScript, newHost()), map[string]string{
		`/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(crypto.randomUUID())`: `true`,
		`new Set(crypto.getRandomValues(new BigUint64Array(8))).size`:                                  `8`,
		`crypto.getRandomValues(new Uint8Array(0)).length`:                                             `0`,
		`crypto.getRandomValues(new Float32Array(1))`:                                                  `"threw TypeMismatchError"`,
		`performance.now() > 0`: `true`,
		`a = {m: new Map([[1, new Set([2])]]), d: new Date(5), t: Uint16Array.of(7), e: new RangeError("x")}; a.a = a;
		 b = structuredClone(a); [b !== a, b.a === b, b.m.get(1).has(2), +b.d, b.t[0], b.t.buffer !== a.t.buffer, String(b.e)]`: `[true,true,true,5,7,true,"RangeError: x"]`,
		`structuredClone({f() {}})`: `"threw DataCloneError"`,
	})
}

func TestTimersAndMicrotasksRunInOrder(t *testing.T) {
	wantValues(t, start(t, evalScript, newHost()), map[string]string{
		`new Promise((done) => {
			const seen = [];
			setTimeout(() => {}, 3_600_000);
			setTimeout(() => { seen.push("first"); queueMicrotask(() => seen.push("its microtask")) });
			clearTimeout(setTimeout(() => seen.push("cleared")));
			setTimeout((word) => seen.push(word), 0, "second");
			queueMicrotask(() => seen.push("microtask"));
			const id = setInterval(() => {
				if (seen.push("tick") === 6) { clearInterval(id); setTimeout(done, 10, seen) }
			}, 2);
		})`: `["microtask","first","its microtask","second","tick","tick"]`,
	})
}

func TestAConfinedWorkerKnowsTimeZones(t *testing.T) {
	t.Setenv("TZ", "Asia/Tokyo")
	wantValues(t, start(t, `const d = new Date("2026-03-01T20:00:00Z");`+evalScript, newHost()), map[string]string{
		`new Intl.DateTimeFormat("zh-CN", {hour: "2-digit", minute: "2-digit", hour12: false}).format(d)`: `"05:00"`,
		`new Intl.DateTimeFormat("en-CA", {day: "2-digit"}).formatToParts(d)`:                             `[{"type":"day","value":"02"}]`,
		`d.toLocaleTimeString("en-US", {timeZone: "America/New_York"})`:                                   `"3:00:00 PM"`,
		`[Intl.DateTimeFormat().resolvedOptions().timeZone, d.getHours()]`:                                `["Asia/Tokyo",5]`,
	})
}

func TestUncaughtExceptionsAreLoggedAndSurvived(t *testing.T) {
	host := newHost()
	p := start(t, evalScript, host)
	for code, want := range map[string]string{
		`setTimeout(() => { throw new Error("in a timer") })`:         "error: Uncaught Error: in a timer",
		`queueMicrotask(() => { throw new Error("in a microtask") })`: "error: Uncaught (in promise) Error: in a microtask",
		`Promise.reject(1).catch(() => {}); void Promise.reject(2)`:   "error: Uncaught (in promise) 2",
		`console.warn("%s has %d", "it", 2, {a: [1]}, undefined)`:     `warn: it has 2 {"a":[1]} undefined`,
	} {
		evaluate(t, p, code)
		wantParts(t, <-host.logs, want)
	}
	_, _ = p.Call(t.Context(), newCall("missing", `{}`))
	wantParts(t, <-host.logs, "error: Uncaught TypeError", "main.js:3")
}

func TestLogsAreBounded(t *testing.T) {
	host := newHost()
	start(t, `console.log("x".repeat(100000)); for (let i = 0; i < 20000; i++) console.log(i)`, host).Stop()
	close(host.logs)
	wantEqual(t, <-host.logs, "info: "+strings.Repeat("x", wire.MaxText))
	var notices int
	for line := range host.logs {
		if strings.Contains(line, "being dropped") {
			notices++
		}
	}
	if notices == 0 {
		t.Error("no line was dropped")
	}
}
