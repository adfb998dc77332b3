function varargout = bm_graphics(name, varargin)
  % Stands in for every graphics function. It notes the call, and bm_sketches makes sense of it later.
  persistent record = bm_state().record;
  persistent plots = {};  % one for each pair of axes, by id
  persistent current = 0;
  persistent figure_key = 0;
  MAX_STROKES = 2000;
  MAX_PLOTS = 200;

  if strcmp(name, 'recorded')
    varargout = {plots};
    return
  end
  id = current;
  result = {};
  try
    words = bm_plain(varargin{:});
    is_aimed = ~isempty(words) && isa(words{1}, 'bm_handle');
    if is_aimed
      target = axes_id(words{1});
      if target
        id = target;
      end
      key = double(words{1});
      words(1) = [];
    end

    switch name
      case 'get'
        result = {property(words{end}, plots, id)};
      case {'ishandle', 'isgraphics', 'isvalid'}
        result = {true};
      case 'ishold'
        result = {id > 0 && plots{id}.hold};
      case {'getframe'}
        result = {struct('cdata', zeros(2, 2, 3, 'uint8'), 'colormap', [])};
      case {'frame2im', 'rgb2ind', 'ginput'}
        result = {1, 1, 1};
      case 'colormap'
        result = {viridis(64 * nargout)};
      case {'xticks', 'yticks', 'zticks', 'zlim', 'clim', 'caxis'}
        result = {[0, 1]};
      case 'gobjects'
        result = {bm_handle(zeros(varargin{:}))};
      case {'xlim', 'ylim'}
        result = {property(name, plots, id)};
      case 'axis'
        result = {[property('xlim', plots, id), property('ylim', plots, id)]};
    end

    if record
      mlock();
      is_numbered = ~isempty(words) && isnumeric(words{1}) && isscalar(words{1});
      switch name
        case {'figure', 'uifigure'}
          if is_aimed
            figure_key = plots{key}.figure;
          elseif is_numbered
            figure_key = words{1};
          else
            figure_key = -numel(plots) - 1;
          end
          [plots, current] = select(plots, figure_key, '', MAX_PLOTS);
          id = current;
        case {'subplot', 'nexttile'}
          place = sprintf('%d,', words{cellfun('isnumeric', words)});
          if isempty(place)
            place = sprintf('tile %d', numel(plots));
          end
          [plots, current] = select(plots, figure_key, place, MAX_PLOTS);
          id = current;
        case 'axes'
          current = id;
        case 'close'
          figure_key = -numel(plots) - 1;  % what was drawn is kept: it was shown or saved first
          current = 0;
          for k = 1:numel(plots)
            plots{k}.figure = NaN;
          end
      end
      if id == 0 && ~any(strcmp(name, {'close', 'clc'}))
        [plots, current] = select(plots, figure_key, '', MAX_PLOTS);
        id = current;
      end
      switch name
        case {'plot', 'semilogx', 'semilogy', 'loglog', 'stairs', 'stem', 'bar', 'area', 'errorbar', 'scatter', ...
              'fill', 'quiver', 'image', 'imagesc', 'imshow', 'pcolor', 'heatmap', 'line', 'patch', 'rectangle', ...
              'text', 'xline', 'yline'}
          if ~plots{id}.hold && ~any(strcmp(name, {'line', 'patch', 'rectangle', 'text', 'xline', 'yline'}))
            plots{id} = blank(plots{id}.figure, plots{id}.place);
          end
          if any(strcmp(name, {'image', 'imagesc', 'imshow', 'heatmap'})) && ~plots{id}.hold
            plots{id}.ydir = 'reverse';
          end
          if numel(plots{id}.calls) < MAX_STROKES
            plots{id}.calls{end + 1} = [{name}, words];
          end
        case {'clf', 'cla'}
          plots{id} = blank(plots{id}.figure, plots{id}.place);
        case 'hold'
          plots{id}.hold = ~(any(strcmp(words, 'off')) || (isempty(words) && plots{id}.hold));
        case {'title', 'xlabel', 'ylabel', 'xlim', 'ylim'}
          plots{id}.(name) = words{1};
        case {'subtitle', 'sgtitle'}
          plots{id}.title = [cellstr(plots{id}.title)(:); cellstr(words{1})(:)];
        case 'axis'
          if isnumeric(words{1})
            plots{id}.xlim = words{1}(1:2);
            plots{id}.ylim = words{1}(3:4);
          end
          if any(strcmp(words, 'ij') | strcmp(words, 'xy'))
            plots{id}.ydir = merge(any(strcmp(words, 'ij')), 'reverse', 'normal');
          end
        case 'set'
          for k = 1:2:numel(words)
            if any(strcmpi(words{k}, {'xlim', 'ylim', 'ydir'}))
              plots{id}.(lower(words{k})) = words{k + 1};
            end
          end
      end
    end
  end

  if nargout
    varargout(1:nargout) = {bm_handle(id, any(strcmp(name, {'gca', 'axes', 'subplot', 'nexttile'})))};
    count = min(nargout, numel(result));
    varargout(1:count) = result(1:count);
  end
end

function axes = blank(figure_key, place)
  axes = struct('figure', figure_key, 'place', place, 'hold', false, 'calls', {{}}, 'title', '', ...
                'xlabel', '', 'ylabel', '', 'xlim', [], 'ylim', [], 'ydir', 'normal');
end

function [plots, id] = select(plots, figure_key, place, limit)
  for id = numel(plots):-1:1
    if plots{id}.figure == figure_key && (isempty(place) || strcmp(plots{id}.place, place))
      return
    end
  end
  id = min(numel(plots) + 1, limit);
  plots{id} = blank(figure_key, place);
end

function value = property(name, plots, id)
  % Something of the right kind, so that arithmetic on it works.
  name = lower(name);
  if any(strcmp(name, {'xlim', 'ylim'})) && id > 0 && isnumeric(plots{id}.(name)) && numel(plots{id}.(name)) == 2
    value = plots{id}.(name)(:)';
  elseif regexp(name, 'position$|screensize|extent|inset|monitor')
    value = [1, 1, 560, 420];
  elseif regexp(name, 'lim$|limits|tick$|tickvalues|data$|papersize')
    value = [0, 1];
  elseif regexp(name, 'colororder$|colormap')
    value = lines(7);
  elseif regexp(name, 'color$')
    value = [0, 0, 0];
  elseif regexp(name, 'size$|width$|alpha$|number|index$|value$')
    value = 1;
  elseif regexp(name, 'string|name$|units|visible|dir$|type|tag|style$|ticklabel$')
    value = '';
  else
    value = bm_handle(id);
  end
end
