package call

import (
	"slices"
	"strings"

	"plughost/domain/manual"
	"plughost/domain/permission"
	"plughost/domain/plugin"
)

// skillSeparator joins a plugin's id and a skill's name. A name never holds it, though an id may.
const skillSeparator = "--"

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
	return &SkillList{OK: true, Skills: skillsOf(g.usable(caller.Token, &session))}, nil
}

func skillsOf(plugins []*plugin.Plugin) (skills []SkillInfo) {
	for _, p := range plugins {
		for _, skill := range p.Manifest.Skills {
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
	p, err := g.discover(caller, id[:cut])
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(p.Manifest.Skills, func(skill plugin.Document) bool { return skill.Name == id[cut+len(skillSeparator):] })
	if at < 0 {
		return nil, errNoSkill
	}
	content, files, err := manual.ReadSkill(p.Files, p.Manifest.Skills[at], path)
	if err != nil {
		return nil, err
	}
	return &SkillText{OK: true, ID: id, Content: content, Files: files}, nil
}
