package call

import (
	"slices"
	"strings"

	"plughost/domain/format/jsondoc"
	"plughost/domain/manual"
	"plughost/domain/permission"
	"plughost/domain/plugin"
)

// skillSeparator joins a plugin's id and a skill's name. A name never holds it, though an id may.
const skillSeparator = "--"

// maxSkillFileBytes is the most that a format allows a skill of one file.
const maxSkillFileBytes = 128 << 10

// SkillInfo is a skill as an agent sees it.
type SkillInfo struct {
	ID          string `json:"id"`
	PluginID    string `json:"pluginId"`
	Name        string `json:"name"`
	Description string `json:"description"`
}

// SkillList is the answer of the skill tool without an id.
type SkillList struct {
	OK     bool        `json:"ok"`
	Skills []SkillInfo `json:"skills"`
}

// SkillText is one file of a skill.
type SkillText struct {
	OK      bool     `json:"ok"`
	ID      string   `json:"id"`
	Content string   `json:"content"`
	Files   []string `json:"files,omitempty"`
}

// Skills lists the skills of the plugins that the caller can use.
func (g *Gate) Skills(caller permission.Caller) (*SkillList, error) {
	session, err := g.Authority.Resolve(caller)
	if err != nil {
		return nil, err
	}
	return &SkillList{OK: true, Skills: g.skillsOf(session.User, g.usable(caller.Token, &session))}, nil
}

func (g *Gate) skillsOf(user plugin.UserID, plugins []*plugin.Plugin) (skills []SkillInfo) {
	for _, p := range plugins {
		for _, skill := range g.Contributions.Skills(user, p) {
			skills = append(skills, SkillInfo{p.ID + skillSeparator + skill.Name, p.ID, skill.Name, skill.Description})
		}
	}
	slices.SortFunc(skills, func(a, b SkillInfo) int { return strings.Compare(a.ID, b.ID) })
	return skills
}

// Skill reads a skill or, with a path, a text file beside it. It needs no setup and starts nothing.
func (g *Gate) Skill(caller permission.Caller, id, path string) (*SkillText, error) {
	errNoSkill := plugin.Errorf(plugin.CodeNotFound, "There is no skill with the id %.100q. An id has the form plugin--name.", id)
	cut := strings.LastIndex(id, skillSeparator)
	if cut < 0 {
		return nil, errNoSkill
	}
	g.awaitFirstLoads(caller.Token.User)
	p, err := g.discover(caller, id[:cut])
	if err != nil {
		return nil, err
	}
	skills := g.Contributions.Skills(caller.Token.User, p)
	at := slices.IndexFunc(skills, func(skill plugin.Document) bool { return skill.Name == id[cut+len(skillSeparator):] })
	if at < 0 {
		return nil, errNoSkill
	}
	content, files, err := readSkill(p, skills[at], path)
	if err != nil {
		return nil, err
	}
	return &SkillText{OK: true, ID: id, Content: content, Files: files}, nil
}

func readSkill(p *plugin.Plugin, skill plugin.Document, path string) (content string, files []string, err error) {
	if skill.File == "" {
		return manual.ReadSkill(p.Files, skill, path)
	}
	if path != "" {
		return "", nil, plugin.Errorf(plugin.CodeNotFound, "This skill has no other files. Read it without path.")
	}
	text, err := jsondoc.ReadText(p.Files, skill.File, maxSkillFileBytes)
	if err != nil {
		return "", nil, plugin.Errorf(plugin.CodeNotAvailable, "The skill's file cannot be read. The user can update its plugin or install it again.")
	}
	_, body, _ := jsondoc.CutFrontMatter(string(text))
	return strings.TrimSpace(body), nil, nil
}
