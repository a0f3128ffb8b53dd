// Package sandbox takes away from a process what untrusted code must not have.
package sandbox
