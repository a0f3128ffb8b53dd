// Package quickpipe makes the pipes to child processes quick.
package quickpipe
