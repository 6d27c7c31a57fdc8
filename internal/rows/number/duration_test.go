package number

import "testing"

func TestDurations(t *testing.T) {
	for text, want := range map[string]string{
		"1:29.179": "1:29.179", "00:23:11": "23:11.000", "125:00": "2:05:00.000", "7.5": "0:07.500", "3723": "1:02:03.000",
		"-0:00.001": "-0:00.001", "+59:59.9990": "59:59.999", "2562047788015:12:55.807": "2562047788015:12:55.807",
	} {
		word, fit := Type(3).ParseDuration([]byte(text))
		if got := string(Value{word, 3}.AppendDuration(nil)); fit != Fits || got != want {
			t.Errorf("%s reads as %s (%d), want %s", text, got, fit, want)
		}
	}
	for text, want := range map[string]Fit{
		"1:60": NotANumber, "1:5": NotANumber, "1:005": NotANumber, ":30": NotANumber, "1:": NotANumber, "1:00:00:00": NotANumber,
		"1.5:00": NotANumber, "1:30e1": NotANumber, "1:-5": NotANumber, "1:30.": NotANumber, "1:29.1795": TooPrecise,
		"2562047788015:12:55.808": TooLarge, "999999999999999999:00:00": TooLarge, "99999999999999999999:00": TooLarge,
	} {
		if _, got := Type(3).ParseDuration([]byte(text)); got != want {
			t.Errorf("%s has the fit %d, want %d", text, got, want)
		}
	}
	if got := string(Value{89, Int}.AppendDuration(nil)); got != "1:29" {
		t.Errorf("whole seconds are shown as %s", got)
	}
}
