package models

import "testing"

func TestPlainHTTPIsOnlyForPrivateEndpoints(t *testing.T) {
	for host, allowed := range map[string]bool{
		"127.0.0.1:8080": true, "[::1]": true, "LOCALHOST": true, "192.168.1.5": true, "ollama:11434": true, "host.docker.internal": true,
		"models.example.com": false, "203.0.113.7": false, "[::ffff:203.0.113.7]": false, "3405803783": false, "0xcb007107": false,
		"localhost.example.com": false, "": false,
	} {
		if _, err := cleanBaseURL("http://" + host + "/v1"); (err == nil) != allowed {
			t.Errorf("%q gave %v", host, err)
		}
	}
}
