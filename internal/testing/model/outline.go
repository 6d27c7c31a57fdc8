package model

import "strconv"

// A Field is what a generator of histories needs to know of a board's field.
type Field struct {
	Name                     string
	Type                     string // as a FIELD clause gives it
	Writable, Profile, Group bool
}

// Fields returns the fields of a definition in the order of a row, or nil if
// LB.CREATE refuses the definition.
func Fields(definition []string) (fields []Field) {
	attempt(func() {
		d, _ := parseDefinition(&words{definition}, "ADOPT")
		for _, f := range d.fields {
			holds := f.holds
			if holds == "DECIMAL" || holds == "DURATION" {
				holds += " " + strconv.Itoa(f.digits)
			}
			fields = append(fields, Field{f.name, holds, d.writable(f), f.profile, f.group})
		}
	})
	return fields
}
