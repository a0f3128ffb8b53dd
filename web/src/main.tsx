document.body.append("plughost");
