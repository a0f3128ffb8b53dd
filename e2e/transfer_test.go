package e2e

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

func (h filesHost) fetchFrom(path string, fields M) harness.Reply {
	request := M{"url": "https://" + apiHost + path}
	maps.Copy(request, fields)
	return h.Call("p", "fetch", request)
}

func (h filesHost) saveTo(folder string) M {
	return M{"as": "file", "saveTo": M{"token": h.fullAccess().call(M{"save_dir": folder}).Text("result.save_deposit.token")}}
}

// expectParts compares a multipart request, as "field:filename=content" in order, with want.
func expectParts(t *testing.T, seen harness.Seen, want ...string) {
	t.Helper()
	expectEqual(t, "the length", seen.Header.Get("Content-Length"), strconv.Itoa(len(seen.Body)))
	_, params, err := mime.ParseMediaType(seen.Header.Get("Content-Type"))
	harness.Must(t, err)
	var got []string
	for form := multipart.NewReader(strings.NewReader(seen.Body), params["boundary"]); ; {
		part, err := form.NextPart()
		if errors.Is(err, io.EOF) {
			break
		}
		harness.Must(t, err)
		content, err := io.ReadAll(part)
		harness.Must(t, err)
		_, names, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
		got = append(got, fmt.Sprintf("%s:%s=%s", names["name"], names["filename"], content))
	}
	expectEqual(t, "the parts", strings.Join(got, " "), strings.Join(want, " "))
}

func TestFetchedMediaIsThePluginsOwnAndIsServedInertly(t *testing.T) {
	h := startWithFiles(t)
	h.Install(probe("other"))
	picture := gifOf("<script>alert(1)</script>")
	name := contentHash(picture) + ".gif"
	h.Net.Handle(apiHost, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/picture":
			w.Header().Set("Content-Type", "text/html")
			fmt.Fprint(w, picture)
		case "/page":
			w.Header().Set("Content-Type", "image/png")
			fmt.Fprint(w, "<html><script></script></html>")
		default:
			http.Error(w, "gone", http.StatusGone)
		}
	})
	h.fetchFrom("/page", M{"as": "media"}).Says(t, "result.message", "text/html", "not a supported image")
	h.fetchFrom("/gone", M{"as": "media"}).Expect(t, "result.status", "410", "result.body", "gone\n")
	h.expectNoStoredMedia()
	h.fetchFrom("/picture", M{"as": "media", "label": "A cat"}).Expect(t,
		"result.media.url", "cindy-media://blobs/"+name, "result.media.ext", ".gif", "result.media.bytes", strconv.Itoa(len(picture)))

	h.Restart()
	h.Call("p", "origin", M{"path": "/gallery"}).Expect(t, "result.body", `[{"src":"/media/`+name+`","caption":"A cat"}]`)
	h.Call("other", "origin", M{"path": "/gallery"}).Expect(t, "result.body", "[]")
	h.expectReads("p", picture, "200")
	h.expectReads("other", picture, "404")
	h.unattended().call(M{"ghost_id": "other", "attachments": []string{"cindy-media://blobs/" + name}}).Expect(t, "ok", "true")
	h.expectReads("other", picture, "200")

	h.agent.Header.Set("Range", "bytes=1-3")
	part := h.agent.Get("/v1/media/" + name)
	expectEqual(t, "the reply", fmt.Sprintln(part.Status, part.Body, part.Header["Content-Type"], part.Header["X-Content-Type-Options"]), "206 IF8 [image/gif] [nosniff]\n")
	harness.Contains(t, part.Header.Get("Content-Security-Policy"), "sandbox")
	h.Do("GET", "/v1/media/"+contentHash(picture)+".html", nil).Fails(t, 404, "NOT_FOUND")

	h.OK("DELETE", "/v1/plugins/p", nil)
	h.Install(probe("p"))
	h.expectReads("p", picture, "404")
}

func TestADownloadIsNamedSafelyAndArrivesWholeOrNotAtAll(t *testing.T) {
	h := startWithFiles(t)
	h.Net.Handle(apiHost, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/zip")
		switch r.URL.Path {
		case "/named":
			w.Header().Set("Content-Disposition", `attachment; filename*=UTF-8''..%2F%E5%90%8D.zip`)
		case "/cut":
			w.Header().Set("Content-Length", "100")
		case "/huge":
			w.Header().Set("Content-Length", strconv.Itoa(256<<20+1))
		case "/stalled":
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		}
		fmt.Fprint(w, "PK")
	})
	h.fetchFrom("/", M{"as": "file", "saveTo": M{"token": "guess"}}).Says(t, "result.message", "unknown or expired")
	expectRequests(t, h.Host, apiHost, 0)

	request := h.saveTo(h.outside)
	h.fetchFrom("/cut", request).Says(t, "result.message", "cut off")
	h.fetchFrom("/huge", request).Says(t, "result.message", "larger than 256 MiB")
	h.fetchFrom("/stalled", M{"as": "file", "saveTo": request["saveTo"], "timeoutMs": 1}).Expect(t, "result.errorCode", "TIMEOUT")
	h.expectTree(h.outside)

	h.fetchFrom("/named", request).Expect(t, "result.file", `{"file_name":"名.zip","bytes":2,"mime_type":"application/zip"}`)
	h.fetchFrom("/v1/a%20b.zip?c=d", request).Expect(t, "result.file.file_name", "a b.zip")
	h.fetchFrom("/", request).Expect(t, "result.file.file_name", "download")
	request["saveTo"].(M)["filename"] = "a b.zip"
	h.fetchFrom("/named", request).Expect(t, "result.file.file_name", "a b (1).zip")
	h.expectTree(h.outside, "a b (1).zip=PK", "a b.zip=PK", "download=PK", "名.zip=PK")
}

func TestADownloadThatRepeatsACredentialIsNotKept(t *testing.T) {
	h := startWithFiles(t, key("token"))
	h.SaveSecret("p", "token", secret)
	h.Net.Handle(apiHost, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/headers" {
			w.Header().Set("Content-Disposition", `attachment; filename="`+secret+`"`)
			w.Header().Set("Content-Type", secret)
			return
		}
		fmt.Fprint(w, gifOf(strings.Repeat("x", 5000)), secret[:9])
		w.(http.Flusher).Flush()
		fmt.Fprint(w, secret[9:])
	})
	request := h.saveTo(h.outside)
	h.fetchFrom("/body", M{"as": "media"}).Says(t, "result.message", "repeats a credential")
	h.fetchFrom("/body", request).Says(t, "result.message", "repeats a credential")
	h.fetchFrom("/headers", request).Expect(t, "result.file.mime_type", "[redacted]")
	h.expectNoStoredMedia()
	h.expectTree(h.outside, "[redacted]=")
	h.AssertNoLeak(secret)
}

func TestUploadSendsOnlyMediaThatThePluginMayRead(t *testing.T) {
	h := startWithFiles(t)
	h.Install(probe("other"))
	hash := h.fullAccess().call(M{"attachments": []string{h.put(h.work, "a.gif", gifOf("a"))}}).Text("result.attachments.0")
	upload := M{"hashes": []string{hash}, "field": "image", "fields": M{"size": "{bytes} {bytes}"}}
	h.Call("other", "fetch", M{"url": getAPI["url"], "method": "POST", "upload": upload}).Expect(t, "result.errorCode", "NOT_FOUND")
	for says, request := range map[string]M{
		"must be POST": {"upload": upload}, "cannot go with": {"method": "POST", "upload": upload, "body": ""},
		"1 to 4 hashes": {"method": "POST", "upload": M{}}, "field's name": {"method": "POST", "upload": M{"hashes": []string{hash}, "field": `a"b`}},
		"one line":    {"method": "POST", "upload": M{"hashes": []string{hash}, "fields": M{"a": "\r\n"}}},
		"go together": {"as": "file"}, "as must be": {"as": "stream"},
	} {
		h.fetchFrom("/", request).Says(t, "result.message", says)
	}
	h.fetchFrom("/", M{"method": "POST", "upload": upload, "headers": M{"Content-Type": "text/plain"}}).Expect(t, "result.status", "200")
	expectParts(t, expectRequests(t, h.Host, apiHost, 1)[0], "size:=7 {bytes}", "image:"+hash[:16]+".gif=GIF89aa")
}

func TestADirTicketIsSpentOnceThroughAReplayAndARedirect(t *testing.T) {
	h := startWithFiles(t, signIn("account", nil))
	provider := h.NewProvider(authHost)
	oauthHost{h.Host, t, provider, h.console}.connect(ada)
	h.Net.Handle(apiHost, func(w http.ResponseWriter, r *http.Request) {
		if len(h.Net.Requests(apiHost)) == 1 {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		status, _ := strconv.Atoi(r.URL.Path[1:])
		http.Redirect(w, r, "https://"+otherHost+"/", status)
	})
	h.put(h.work, "index.html", "home")
	single := h.put(h.work, `css/"a".css`, "style")
	deposit := func(path string, fields M) M {
		fields["token"] = h.fullAccess().call(M{"dir": path}).Text("result.dir_deposit.token")
		return M{"method": "POST", "uploadDir": fields}
	}
	request := deposit(h.work, M{"fileField": "one"})
	h.put(h.work, "later.txt", "not in the ticket")
	h.fetchFrom("/307", request).Says(t, "result.message", "exactly one file")
	delete(request["uploadDir"].(M), "fileField")
	h.fetchFrom(":8443/307", request).Says(t, "result.message", "port 443")
	h.fetchFrom("/307", request).Expect(t, "result.status", "200")
	h.fetchFrom("/307", request).Says(t, "result.message", "spent")
	for _, seen := range append(expectRequests(t, h.Host, apiHost, 2)[:2:2], expectRequests(t, h.Host, otherHost, 1)...) {
		expectParts(t, seen, `file-0:css/"a".css=style`, "file-1:index.html=home")
	}

	h.fetchFrom("/303", deposit(single, M{"fileField": "one"})).Expect(t, "result.status", "200")
	expectParts(t, expectRequests(t, h.Host, apiHost, 3)[2], `one:"a".css=style`)
	followed := expectRequests(t, h.Host, otherHost, 2)[1]
	expectEqual(t, "the request after a 303", followed.Method+followed.Body+followed.Header.Get("Content-Type"), "GET")

	request = deposit(single, M{})
	h.put(single, "", "something else")
	h.fetchFrom("/307", request).Says(t, "result.message", "changed after it was checked")
	expectRequests(t, h.Host, apiHost, 3)
}
