// Package jsontext writes the bytes that users store as JSON.
package jsontext

import (
	"encoding/base64"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// BytesKey marks bytes that are not UTF-8, which a JSON string cannot hold:
// they are written {"base64":"/w=="}.
const BytesKey = "base64"

// Append appends text as a string or, if it is not UTF-8, as an object with BytesKey.
func Append(dst []byte, text string) []byte {
	if utf8.ValidString(text) {
		return gjson.AppendJSONString(dst, text)
	}
	dst = append(dst, `{"`+BytesKey+`":"`...)
	return append(base64.StdEncoding.AppendEncode(dst, []byte(text)), `"}`...)
}
