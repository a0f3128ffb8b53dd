package pages

func (e *Endpoints) routeModels() {}
