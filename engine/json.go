package engine

import (
	"encoding"
	"encoding/json"

	"github.com/tiebreakdb/tiebreak/internal/fault"
)

// unmarshalString gives a JSON string to v. Null and an empty object leave v as it is.
func unmarshalString(data []byte, v encoding.TextUnmarshaler) error {
	var object map[string]json.RawMessage
	if json.Unmarshal(data, &object) == nil && len(object) == 0 {
		return nil
	}
	var text string
	if json.Unmarshal(data, &text) != nil {
		return fault.Invalid("terms, ranks and a retention are strings in JSON, not " + fault.Quote(data))
	}
	return v.UnmarshalText([]byte(text))
}
