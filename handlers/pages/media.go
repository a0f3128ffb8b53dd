package pages

func (e *Endpoints) routeMedia() {}
