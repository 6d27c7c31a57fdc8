package sheet

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/tiebreakdb/tiebreak/internal/jsontext"
)

// parseJSON reads a line of JSON Lines. gjson gives the keys in their order
// and the numbers as they were written, and does not allocate for either.
func (r *Reader) parseJSON(row *Row) error {
	r.lines.startRow()
	if err := r.lines.next(); err != nil {
		return r.stop(err)
	}
	row.Line = r.lines.number
	line := bytes.TrimSpace(r.lines.text)
	if len(line) == 0 {
		return nil
	}
	text := string(line)
	switch {
	case r.garbled(text):
		return r.stop(&Fault{Line: row.Line, Cause: r.wrongEncoding()})
	case !json.Valid(line):
		err := json.Unmarshal(line, new(json.RawMessage))
		return &Fault{Line: row.Line, Cause: "the line is not one JSON object: " + err.Error()}
	case line[0] != '{':
		return &Fault{Line: row.Line, Cause: "the line is not one JSON object"}
	}
	r.keys = r.keys[:0]
	for key, value := range gjson.Parse(text).ForEach {
		r.keys = append(r.keys, key.Str)
		row.Cells = append(row.Cells, jsonCell(value))
	}
	if !slices.Equal(r.keys, row.Names) {
		row.Names, row.NewNames = slices.Clone(r.keys), true
	}
	return nil
}

func jsonCell(value gjson.Result) Cell {
	switch value.Type {
	case gjson.Null:
		return Cell{}
	case gjson.String:
		return Cell{value.Str, Text}
	case gjson.Number:
		return Cell{value.Raw, Number}
	case gjson.JSON:
		if encoded := value.Get(jsontext.BytesKey); encoded.Type == gjson.String {
			if decoded, err := base64.StdEncoding.DecodeString(encoded.Str); err == nil {
				return Cell{string(decoded), Text}
			}
		}
		return Cell{value.Raw, Nested}
	}
	return Cell{value.Raw, Text}
}
