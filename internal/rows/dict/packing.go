package dict

// Most members are named by a UUID or by a long number. Their digits, decimal or
// hexadecimal, are kept two in a byte. A name is packed only if it comes back
// exactly, so its letters must all have the same case.
const (
	minHexDigits = 10 // fewer are not worth the time
	maxHexDigits = 40
	uuidDigits   = 32
	uuidLength   = 36
)

// uuidGroups is how many bytes each group of a UUID's digits packs into.
var uuidGroups = [...]int{4, 2, 2, 2, 6}

// What a byte is, as a digit: its value, and flags.
const (
	valueMask = 0x0f
	lowerCase = 0x10
	upperCase = 0x20
	notDigit  = lowerCase | upperCase
)

// digitOf describes each byte, and pairOf spells it in lower and in upper case.
var digitOf, pairOf = func() (digits [256]byte, pairs [2][256][2]byte) {
	const lower, upper = "0123456789abcdef", "0123456789ABCDEF"
	for b := range 256 {
		digits[b] = notDigit
		pairs[0][b] = [2]byte{lower[b>>4], lower[b&valueMask]}
		pairs[1][b] = [2]byte{upper[b>>4], upper[b&valueMask]}
	}
	for value := range byte(16) {
		digits[lower[value]], digits[upper[value]] = value|lowerCase, value|upperCase
		if value < 10 {
			digits[lower[value]] = value
		}
	}
	return digits, pairs
}()

// pack appends a name's cell to dst, which is empty. It returns nil if the name
// cannot be packed.
func pack(dst cell, name []byte) cell {
	if len(name) < minHexDigits || len(name) > maxHexDigits || digitOf[name[0]] == notDigit {
		return nil
	}
	form := formHex + byte(len(name))
	var digits [uuidDigits]byte
	if len(name) == uuidLength && name[8] == '-' && name[13] == '-' && name[18] == '-' && name[23] == '-' {
		rest, n := name, 0
		for _, size := range uuidGroups {
			n += copy(digits[n:], rest[:2*size])
			rest = rest[min(2*size+1, len(rest)):]
		}
		form, name = formUUID, digits[:]
	}

	dst = append(dst, form)
	var flags byte
	for i := 0; i < len(name); i += 2 {
		high, low := digitOf[name[i]], byte(0)
		if i+1 < len(name) {
			low = digitOf[name[i+1]]
		}
		flags |= high | low
		dst = append(dst, high<<4|low&valueMask)
	}
	switch flags &^ valueMask {
	case notDigit: // or letters of both cases
		return nil
	case upperCase:
		dst[0] |= formUpper
	}
	return dst
}

func unpack(c cell, buf *NameBuffer) []byte {
	pairs, packed := &pairOf[c.form()/formUpper], c.payload()
	spell := func(dst, src []byte) {
		for i, b := range src {
			*(*[2]byte)(dst[2*i:]) = pairs[b]
		}
	}
	if form := c.form() &^ formUpper; form != formUUID {
		spell(buf[:], packed)
		return buf[: form-formHex : form-formHex]
	}
	at := 0
	for _, size := range uuidGroups {
		spell(buf[at:], packed[:size])
		buf[at+2*size] = '-'
		packed, at = packed[size:], at+2*size+1
	}
	return buf[:uuidLength:uuidLength]
}
