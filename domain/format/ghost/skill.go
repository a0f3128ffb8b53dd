package ghost

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"plughost/domain/format/jsondoc"
	"plughost/domain/format/pack"
	"plughost/domain/plugin"
)

// maxSkillBytes keeps a skill a small part of a model's context.
const maxSkillBytes = 64 << 10

// checkSkill makes sure that an agent is given the name and description that the owner reviewed.
func (r *reader) checkSkill(pkg *pack.Package, skill declaredDocument) {
	file := skill.Dir + "/SKILL.md"
	if !findFile(pkg, skill.field.Get("dir"), file) {
		return
	}
	text, err := jsondoc.ReadText(pkg, file, maxSkillBytes)
	if err != nil {
		r.report.Filef(file, "%v", err)
		return
	}
	block, _, found := jsondoc.CutFrontMatter(string(text))
	if !found {
		r.report.Filef(file, `must start with YAML frontmatter, between two "---" lines, that has a name and a description`)
		return
	}
	var header struct{ Name, Description string }
	if err := yaml.Unmarshal([]byte(block), &header); err != nil {
		r.report.Filef(file, "has frontmatter that cannot be read: %s", jsondoc.Printable(strings.Join(strings.Fields(err.Error()), " ")))
		return
	}
	mustEqual := func(field, written, declared string) {
		if declared != "" && strings.TrimSpace(written) != strings.TrimSpace(declared) {
			r.report.Add(plugin.Problem{File: file, Field: field, Message: "must equal " + skill.field.Get(field).Path() + " in " + ManifestFile})
		}
	}
	mustEqual("name", header.Name, skill.Name)
	mustEqual("description", header.Description, skill.Description)
}
