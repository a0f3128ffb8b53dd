package bus

import "strings"

// The format's limits on a topic or a pattern.
const (
	maxTopicBytes = 128
	maxSegments   = 8
)

// validTopic reports whether topic is dot-separated names.
func validTopic(topic string) bool { return !strings.Contains(topic, "*") && validPattern(topic) }

// validPattern reports whether pattern is a topic in which any segment may be *, and the last one **.
func validPattern(pattern string) bool {
	if len(pattern) > maxTopicBytes {
		return false
	}
	segments := strings.Split(pattern, ".")
	for i, segment := range segments {
		if !validName(segment) && segment != "*" && (segment != "**" || i < len(segments)-1) {
			return false
		}
	}
	return len(segments) <= maxSegments
}

func validName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	return name != "" && name[0] != '_' && name[0] != '-' && strings.Trim(name, allowed) == ""
}

// matches reports whether a valid pattern covers a valid topic: * is one segment, and ** one or more.
func matches(pattern, topic string) bool {
	for pattern != "" && topic != "" {
		var wanted, segment string
		wanted, pattern, _ = strings.Cut(pattern, ".")
		segment, topic, _ = strings.Cut(topic, ".")
		if wanted == "**" {
			return true
		}
		if wanted != "*" && wanted != segment {
			return false
		}
	}
	return pattern == topic
}
