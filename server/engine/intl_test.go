package engine

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// The expected texts are those of Node.js 20 with CLDR 48, but for midnight, which it writes as 24:05 and browsers do not.
func TestDatesComeOutInTheirLocale(t *testing.T) {
	t.Setenv("TZ", "Asia/Shanghai")
	const setUp = `const d = new Date("2026-03-01T16:05:06Z"), f = (locales, options) => new Intl.DateTimeFormat(locales, options);`
	wantValues(t, start(t, setUp+evalScript, newHost()), map[string]string{
		`f("zh-CN", {month: "long", day: "numeric", weekday: "short"}).format(d)`:                                        `"3月2日周一"`,
		`f("zh-CN", {month: "long", day: "numeric"}).format(d)`:                                                          `"3月2日"`,
		`f("zh-CN", {hour: "2-digit", minute: "2-digit", hour12: false}).format(d)`:                                      `"00:05"`,
		`f("en-CA", {year: "numeric", month: "2-digit", day: "2-digit"}).formatToParts(d).map(Object.values)`:            `[["year","2026"],["literal","-"],["month","03"],["literal","-"],["day","02"]]`,
		`f("ja-JP", {dateStyle: "full", timeStyle: "short", timeZone: "UTC"}).format(d)`:                                 `"2026年3月1日日曜日 16:05"`,
		`[d, 0].map(Intl.DateTimeFormat(["fr", "ko"]).format)`:                                                           `["2026. 3. 2.","1970. 1. 1."]`,
		`["h11", "h12", "h23", "h24"].map((hourCycle) => f("ja", {hour: "numeric", hourCycle}).format(d))`:               `["午前0時","午前12時","0時","24時"]`,
		`[d.toLocaleString("zh"), d.toLocaleDateString("en-CA"), d.toLocaleTimeString("en-CA"), d.toLocaleDateString()]`: `["2026/3/2 00:05:06","2026-03-02","12:05:06 a.m.","3/2/2026"]`,
		`[new Date(NaN).toLocaleString("ja"), f("ja") instanceof Intl.DateTimeFormat]`:                                   `["Invalid Date",true]`,
		`f("ja").format(NaN)`:      `"threw RangeError"`,
		`f("ja", {month: "wide"})`: `"threw RangeError"`,
		`f("not a tag")`:           `"threw RangeError"`,
	})
}

func TestResolvedOptionsSayWhatWasUsed(t *testing.T) {
	const setUp = `const used = (locales, options) => new Intl.DateTimeFormat(locales, options).resolvedOptions();`
	wantValues(t, start(t, setUp+evalScript, newHost()), map[string]string{
		`used("zh-Hans-u-ca-chinese", {month: "long", day: "numeric", hour: "numeric", timeZone: "utc"})`:                                  `{"locale":"zh-CN","calendar":"gregory","numberingSystem":"latn","timeZone":"UTC","hourCycle":"h23","hour12":false,"month":"numeric","day":"numeric","hour":"numeric"}`,
		`[used("de"), used("zh-TW"), used(["en", "ja"]), used("ja", {era: "long"}), used("ja", {timeStyle: "full"})].map((o) => o.locale)`: `["en-US","en-US","en-US","en-US","en-US"]`,
		`Intl.DateTimeFormat.supportedLocalesOf(["de", "en-GB", "ko-kr", "en"])`:                                                           `["ko-KR","en"]`,
		`new Intl.Segmenter("th").resolvedOptions()`:                                                                                       `{"locale":"en-US","granularity":"grapheme"}`,
	})
}

// everyDate formats each set of date fields, alone and with the usual times, at a different instant.
const everyDate = `(() => {
	const some = (field, widths) => (list) => list.flatMap((o) => [o, ...widths.map((width) => ({...o, [field]: width}))]);
	const digits = ["numeric", "2-digit"], words = ["short", "long", "narrow"];
	const every = (...fields) => fields.reduce((list, add) => add(list), [{}]);
	const dates = every(some("weekday", words), some("year", digits), some("month", [...digits, ...words]), some("day", digits));
	const times = every(some("hour", digits), some("minute", digits), some("second", digits), some("hourCycle", ["h12", "h23"]));
	const styles = every(some("dateStyle", ["full", "long", "medium", "short"]), some("timeStyle", ["medium", "short"]));
	const both = dates.filter((o) => o.month && o.day).flatMap((o) => [
		{...o, hour: "numeric", minute: "numeric"}, {...o, hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23"}]);
	let time = Date.UTC(1999, 0);
	return ["zh-CN", "ja", "ko", "en-CA"].flatMap((locale) => [...dates, ...times, ...styles, ...both].map((options) => {
		const parts = new Intl.DateTimeFormat(locale, {...options, timeZone: "America/St_Johns"}).formatToParts(time += 401_234_567);
		return locale + JSON.stringify(options) + parts.map((part) => part.type + ":" + part.value).join("|").replaceAll("\u202f", " ");
	}));
})()`

func TestDatesMatchNodes(t *testing.T) {
	table, err := os.ReadFile("worker/locales/ja.gen.json")
	if err != nil {
		t.Fatal(err)
	}
	cldr := gjson.GetBytes(table, "cldr").String()
	if version, _ := exec.Command("node", "-p", "process.versions.cldr").Output(); strings.TrimSpace(string(version)) != cldr {
		t.Skipf("needs a Node.js with CLDR %s, from which the tables were made", cldr)
	}
	fromNode, err := exec.Command("node", "-p", "JSON.stringify("+everyDate+")").Output()
	var got, want []string
	if err != nil || json.Unmarshal(fromNode, &want) != nil {
		t.Fatalf("node: %v", err)
	}
	p := launch(t, newEngine(t, Limits{Turn: 10 * defaultTurn}), evalScript, newHost())
	if ours := evaluate(t, p, everyDate); json.Unmarshal([]byte(ours), &got) != nil || len(got) != len(want) {
		t.Fatalf("got %.200s", ours)
	}
	for i := range want {
		wantEqual(t, got[i], want[i])
	}
}

func TestSegmenter(t *testing.T) {
	const setUp = `const cut = (text, granularity) => new Intl.Segmenter(undefined, {granularity}).segment(text);`
	wantValues(t, start(t, setUp+evalScript, newHost()), map[string]string{
		`Array.from(cut("a👨‍👩‍👧🇯🇵🇰🇷e\u0301\r\n\ud83d\0你"), (piece) => piece.segment.length)`:    `[1,8,4,4,2,2,1,1,1]`,
		`[cut("a😀b").containing(2), cut("a").containing(1), [...cut("")]]`:                      `[{"segment":"😀","index":1,"input":"a😀b"},null,[]]`,
		`Array.from(cut("It's 3.5, ok", "word"), (piece) => piece.isWordLike && piece.segment)`: `["It's",false,"3.5",false,false,"ok"]`,
		`Array.from(cut("One. Two?", "sentence"), (piece) => piece.segment)`:                    `["One. ","Two?"]`,
		`cut("a", "line")`: `"threw RangeError"`,
	})
}
