package e2e

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"plughost/e2e/harness"
)

// echoesOf returns a value in each form that a service might repeat it in.
func echoesOf(value string) []string {
	quoted, _ := json.Marshal(value)
	var escaped strings.Builder
	for _, r := range value {
		fmt.Fprintf(&escaped, `\u%04x`, r)
	}
	inHex := hex.EncodeToString([]byte(value))
	echoes := []string{
		value, string(quoted), strings.ReplaceAll(string(quoted), "/", `\/`), escaped.String(),
		url.QueryEscape(value), url.PathEscape(value), inHex, strings.ToUpper(inHex),
	}
	for _, user := range []string{"a:", "ad:", "ada:"} {
		echoes = append(echoes, "Basic "+base64.StdEncoding.EncodeToString([]byte(user+value)), base64.RawURLEncoding.EncodeToString([]byte(user+value+"\n")))
	}
	return echoes
}

// echoScript defines echo, which is much the same for a worker.
const echoScript = `const echo = (v) => [v, JSON.stringify(v), encodeURIComponent(v), Buffer.from(v).toString("hex"),
	...["a:", "ad:", "ada:"].flatMap((user) => ["base64", "base64url"].map((as) => Buffer.from(user + v + "\n").toString(as)))].join(" ");`

// credentialsIn returns what a request carries in the places where the host puts credentials.
func credentialsIn(r *http.Request) (values []string) {
	_ = r.ParseForm()
	for _, value := range []string{
		strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), r.Header.Get("Private-Token"),
		r.Form.Get("key"), r.Form.Get("client_secret"), r.Form.Get("code"), r.Form.Get("refresh_token"),
	} {
		if value != "" {
			values = append(values, value)
		}
	}
	return values
}

func echoOfRequest(r *http.Request) string {
	var echoes []string
	for _, value := range credentialsIn(r) {
		echoes = append(echoes, echoesOf(value)...)
	}
	return strings.Join(echoes, " ")
}

// echoingService answers, or fails to, with the request's credentials wherever they fit.
type echoingService struct {
	name  string
	serve http.HandlerFunc
}

func echoWithStatus(status int) echoingService {
	return echoingService{fmt.Sprint("status ", status), func(w http.ResponseWriter, r *http.Request) {
		echo := echoOfRequest(r)
		for _, name := range []string{"Etag", "Link", "X-Ratelimit-Key", "Set-Cookie", "Retry-After"} {
			w.Header().Set(name, echo)
		}
		w.Header().Set("Www-Authenticate", fmt.Sprintf("Bearer error_description=%q", echo))
		harness.WriteJSON(w, status, M{"error": "invalid_request", "error_description": echo, "message": echo, "model": echo, "choices": []M{{"message": M{"content": echo}}}})
	}}
}

// echoRaw writes the bytes of a reply itself, with the bare credentials for each @.
func echoRaw(name, reply string) echoingService {
	return echoingService{name, func(w http.ResponseWriter, r *http.Request) {
		filled := strings.ReplaceAll(reply, "@", strings.Join(credentialsIn(r), ","))
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, filled)
			_ = conn.Close()
		}
	}}
}

// echoingServices ends with the refusal, after which the host sends that credential no more.
var echoingServices = []echoingService{
	echoWithStatus(200), echoWithStatus(400), echoWithStatus(500),
	echoRaw("no HTTP", "@\r\n\r\n"),
	echoRaw("a bad header", "HTTP/1.1 200 OK\r\n@\r\n\r\n"),
	echoRaw("a bad trailer", "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n{\r\n0\r\n@\r\n\r\n"),
	echoRaw("a reason and a type", "HTTP/1.1 502 @\r\nContent-Type: image/@\r\nConnection: close\r\n\r\n@"),
	echoRaw("no JSON", "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nConnection: close\r\n\r\n{\"@\":@}"),
	echoRaw("a redirect", "HTTP/1.1 307 Moved\r\nLocation: https://elsewhere.example.com/@?@\r\nConnection: close\r\n\r\n"),
	echoRaw("a bad redirect", "HTTP/1.1 307 Moved\r\nLocation: ://@\r\nConnection: close\r\n\r\n"),
	echoWithStatus(401),
}
