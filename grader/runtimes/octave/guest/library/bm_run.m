function bm_run(script)
  file = make_absolute_filename(bm_find_file(script, '.m'));
  evalin('caller', ['source(''' strrep(file, '''', '''''') ''');']);
end
