package plugin

// Finding is one thing learnt about the machine. One that is OK and has a Fix is a limit, not a fault.
type Finding struct {
	Name   string
	OK     bool
	Detail string
	Fix    string
}

// Sound is a finding that calls for nothing.
func Sound(name, detail string) Finding { return Finding{Name: name, OK: true, Detail: detail} }

// Note is a finding that stops nothing yet.
func Note(name, detail, fix string) Finding {
	return Finding{Name: name, OK: true, Detail: detail, Fix: fix}
}

// Fault is a finding that needs its fix.
func Fault(name, detail, fix string) Finding { return Finding{Name: name, Detail: detail, Fix: fix} }
