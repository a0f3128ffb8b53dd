package models

import "testing"

func TestARequestersPlacesLastAsLongAsItsRequests(t *testing.T) {
	var own ownPlaces
	key := requesterKey{tokenID: "a"}
	first, leaveFirst := own.join(key)
	_, leaveSecond := own.join(key)
	leaveFirst()
	third, leaveThird := own.join(key)
	leaveSecond()
	leaveThird()
	if third != first || len(own.of) != 0 {
		t.Fatalf("shared: %v; left: %v", third == first, own.of)
	}
}
