package theme

import (
	"slices"
	"strings"
	"sync"

	"plughost/domain/stylesheet"
)

var colourFunctions = []string{"rgb", "rgba", "hsl", "hsla", "hwb", "lab", "lch", "oklab", "oklch", "color", "color-mix", "light-dark"}

// colourNames are those of CSS Color 4, without "transparent".
const colourNames = `aliceblue antiquewhite aqua aquamarine azure beige bisque black blanchedalmond blue blueviolet brown burlywood
cadetblue chartreuse chocolate coral cornflowerblue cornsilk crimson cyan darkblue darkcyan darkgoldenrod darkgray darkgreen darkgrey
darkkhaki darkmagenta darkolivegreen darkorange darkorchid darkred darksalmon darkseagreen darkslateblue darkslategray darkslategrey
darkturquoise darkviolet deeppink deepskyblue dimgray dimgrey dodgerblue firebrick floralwhite forestgreen fuchsia gainsboro ghostwhite
gold goldenrod gray green greenyellow grey honeydew hotpink indianred indigo ivory khaki lavender lavenderblush lawngreen lemonchiffon
lightblue lightcoral lightcyan lightgoldenrodyellow lightgray lightgreen lightgrey lightpink lightsalmon lightseagreen lightskyblue
lightslategray lightslategrey lightsteelblue lightyellow lime limegreen linen magenta maroon mediumaquamarine mediumblue mediumorchid
mediumpurple mediumseagreen mediumslateblue mediumspringgreen mediumturquoise mediumvioletred midnightblue mintcream mistyrose moccasin
navajowhite navy oldlace olive olivedrab orange orangered orchid palegoldenrod palegreen paleturquoise palevioletred papayawhip peachpuff
peru pink plum powderblue purple rebeccapurple red rosybrown royalblue saddlebrown salmon sandybrown seagreen seashell sienna silver
skyblue slateblue slategray slategrey snow springgreen steelblue tan teal thistle tomato turquoise violet wheat white whitesmoke yellow
yellowgreen`

var named = sync.OnceValue(func() []string { return strings.Fields(colourNames) })

// isColour reports whether the value is one colour and nothing else. The console keeps its fonts, shadows
// and sizes in custom properties too, and any other value could make those cover or garble a card.
func isColour(value string) bool {
	value = strings.ToLower(value)
	function, arguments, isCall := strings.Cut(value, "(")
	switch {
	case grammar().plainColour.MatchString(value):
		return true
	case !isCall:
		return slices.Contains(named(), value)
	}
	// Arguments that balance on their own cannot close the call early and go on with something else.
	arguments, closed := strings.CutSuffix(arguments, ")")
	inner := stylesheet.Values{Functions: append([]string{"var", "calc"}, colourFunctions...)}
	return closed && slices.Contains(colourFunctions, function) && inner.Allow(arguments)
}
