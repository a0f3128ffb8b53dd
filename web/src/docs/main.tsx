document.body.append("plughost API");
