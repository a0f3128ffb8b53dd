package ghost

import (
	"strings"

	"plughost/domain/format/jsondoc"
	"plughost/domain/format/pack"
	"plughost/domain/plugin"
)

// These bound the catalogue that every agent is shown.
const (
	maxManuals = 8
	maxSkills  = 4
)

// declaredDocument is a manual or skill whose folder is a valid path.
type declaredDocument struct {
	plugin.Document
	field *jsondoc.Value
}

func (r *reader) readDocuments() {
	r.manuals, r.m.Manuals = r.readDocumentList(r.root.Get("manual"), maxManuals, maxSummaryChars)
	r.skills, r.m.Skills = r.readDocumentList(r.root.Get("skill"), maxSkills, maxDescriptionChars)
	if len(r.skills) > 0 {
		r.grant(plugin.PermissionSkills)
	}
}

func (r *reader) readDocumentList(section *jsondoc.Value, most, descriptionChars int) (declared []declaredDocument, documents []plugin.Document) {
	r.only(section, "items")
	names, dirs := jsondoc.Unique{}, jsondoc.Unique{}
	for _, item := range section.Get("items").Required().List(1, most) {
		r.only(item, "dir", "name", "description")
		dir, name := item.Get("dir").Required(), item.Get("name").Required()
		document := plugin.Document{
			Dir: dir.Match(pathGrammar), Name: name.Match(slugGrammar),
			Description: item.Get("description").Required().Text(descriptionChars),
		}
		names.Add(name, document.Name)
		if dirs.Add(dir, strings.ToLower(document.Dir)) && len(documents) < most {
			declared, documents = append(declared, declaredDocument{Document: document, field: item}), append(documents, document)
		}
	}
	return declared, documents
}

// checkOverlaps keeps manuals and locale files apart from every file that has another job.
func (r *reader) checkOverlaps() {
	files := append([]declaredFile{{path: ManifestFile}}, r.files...)
	for _, unit := range r.manuals {
		for _, file := range files {
			if pack.Under(file.path, unit.Dir) || pack.Under(unit.Dir, file.path) {
				unit.field.Get("dir").Failf("overlaps %s; a manual needs a folder of its own", file.path)
			}
		}
	}
	for _, locale := range locales {
		field := r.root.Get("locales").Get(locale)
		for _, file := range files {
			if file.field != field && strings.EqualFold(file.path, r.localeFiles[locale]) {
				field.Failf("must be a file of its own, but %s has another use", file.path)
			}
		}
	}
}
