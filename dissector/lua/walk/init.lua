-- The walk through a frame, with all its steps.

require("walk.ccm")
require("walk.int")
require("walk.network")
require("walk.report")
require("walk.sinc")
require("walk.tunnels")

return require("walk.cursor")
