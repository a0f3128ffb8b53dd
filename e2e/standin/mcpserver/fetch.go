package mcpserver

import (
	"io"
	"net/http"
)

// AddFetchTool adds "fetch", with which a test counts runs outside the server, where a crash cannot lose the count.
func (s *Server) AddFetchTool() {
	s.add("fetch", "Posts to {url}, and returns the reply.", func(c call) *result {
		request, err := http.NewRequestWithContext(c.ctx, http.MethodPost, c.URL, nil)
		if err != nil {
			return failing(text(err))
		}
		request.Close = true
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return failing(text(err))
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return text(string(body))
	})
}
