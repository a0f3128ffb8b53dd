package mcpregistry

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"plughost/domain/format/jsondoc"
	"plughost/domain/format/mcpjson"
	"plughost/domain/plugin"
)

// local declares a package. Its kind alone picks the program: runtimeHint is the publisher's word, and is not read.
func (b *builder) local(p packageJSON) error {
	l, known := launchers[p.RegistryType]
	if !known {
		return errors.New("this host has no launcher for such packages")
	}
	if kind := cmp.Or(p.Transport.Type, "stdio"); kind != "stdio" {
		return fmt.Errorf("it listens on a port (%s), and only stdio packages are run", jsondoc.Printable(kind))
	}
	if l.interpreters != nil && l.interpreters.Allows(p.Identifier) {
		return fmt.Errorf("%s would take its name for an interpreter", l.command)
	}
	pin, err := l.pin(p)
	if err != nil {
		return err
	}
	b.server.Type, b.server.Command, b.server.Env = "stdio", l.command, map[string]string{}
	b.add(l.before...)
	if err := b.runtimeArguments(l, p, pin); err != nil {
		return err
	}
	for _, variable := range p.Environment {
		switch allowed := variableGrammar.Allows(variable.Name) && !plugin.SteersLauncher(variable.Name); {
		case allowed:
			variable.IsRepeated = false
			if b.server.Env[variable.Name] = b.value(variable.Name, variable); l.forward != "" {
				b.add(l.forward, variable.Name)
			}
		case !variable.dispensable():
			return fmt.Errorf("it sets the variable %s, which could change what is run", jsondoc.Printable(variable.Name))
		}
	}
	b.server.Args = append(b.server.Args, pin)
	if len(p.PackageArguments) > 0 {
		b.add(l.separator...)
	}
	for _, argument := range p.PackageArguments {
		b.server.Args = append(b.server.Args, b.argument(argument))
	}
	return nil
}

// add appends arguments that are the host's own.
func (b *builder) add(words ...string) {
	for _, word := range words {
		b.server.Args = append(b.server.Args, word)
	}
}

// runtimeArguments passes on only options that leave the pinned package the one that runs.
func (b *builder) runtimeArguments(l launcher, p packageJSON, pin mcpjson.Pin) error {
	for rest := p.RuntimeArguments; len(rest) > 0; rest = rest[1:] {
		in := rest[0]
		if in.Type != "named" {
			// Many publishers spell their whole command line as positional arguments.
			word := cmp.Or(in.Value, in.Default)
			if word == p.Identifier || word == pin.Package+pin.Version || word == pin.Package+latest {
				continue
			}
			if word != "" {
				in = input{Name: word, IsRequired: true}
			}
			if slices.Contains(l.options, word) && len(rest) > 1 && rest[1].Type != "named" {
				in, rest = rest[1], rest[1:]
			}
			in.Type, in.Name = "named", word
		}
		switch {
		case slices.Contains(l.before, in.Name) || slices.Contains(l.needless, in.Name):
		case slices.Contains(l.options, in.Name) && !in.bare() && (l.optionValue == nil || l.optionValue.Allows(in.Value)):
			b.server.Args = append(b.server.Args, b.argument(in))
		case !in.dispensable() || in.bare():
			return fmt.Errorf("it gives %s the argument %s, which could change what is run", l.command, jsondoc.Printable(cmp.Or(in.Name, in.ValueHint)))
		}
	}
	return nil
}

var variableGrammar = jsondoc.NewGrammar(`[A-Za-z_]\w*`, 256, "")
