"""The MATLAB functions that the compatibility layer treats specially, by what it does with them."""

from functools import cache


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Calls go to guest/lean/bm_NAME.m, which gives the same results sooner.
LEAN = _names("randi datasample ismember isequal mean num2str int2str repmat")

# In Octave these are function calls, which cost five times as much as what stands here.
CONSTANTS = {"true": "(1>0)", "false": "(0>1)", "inf": "1e999", "Inf": "1e999"}

# Calls go to guest/library/bm_NAME.m, because Octave's own function differs from MATLAB's.
CORRECTED = _names("importdata isfile run hist fopen median movmean sortrows setdiff unique verLessThan ind2sub")

# Octave's library or the layer calls these, and MATLAB's does not. A student's file of such a name is renamed.
RESERVED = _names("""
    rows columns index rindex vec merge ifelse lookup source stat kill puts printf fdisp sumsq postpad prepad
    isargout print_usage readdir
""")

# To Octave a character is a byte, so `map(r, c) = '↑'` works only with a look-alike.
LOOK_ALIKES = {
    ord(symbol): plain
    for plain, symbols in {
        "^": "↑⬆⇧⇑▲△",
        ">": "→➡⇨⇒▶►▷➔➜",
        "v": "↓⬇⇩⇓▼▽",
        "<": "←⬅⇦⇐◀◄◁",
        "*": "★☆✦⭐●◆♦",
        "o": "○◯◎◇□",
        "#": "■█▓⬛",
        ".": "·•∙░⬜",
        "x": "\N{MULTIPLICATION SIGN}✗✘✕",
        "-": "─━═—",
        "|": "│┃║",
    }.items()
    for symbol in symbols
}

# With MATLAB's newer options these go through bm_reduce. The value is where the dimension stands, from 0.
REDUCTIONS = dict.fromkeys(_names("sum prod mean median mode any all range cumsum"), 1) | dict.fromkeys(
    _names("max min std var"), 2
)
REDUCTION_OPTIONS = _names("all omitnan includenan omitmissing includemissing linear")

# Their first argument is a path, perhaps written for Windows.
TAKE_PATH = _names("fileread csvread csvwrite dlmread dlmwrite isfile isfolder isdir dir ls genpath rmdir rmpath")

MAKE_HANDLES = _names("""
    figure uifigure axes uiaxes gca gcf gco groot subplot tiledlayout nexttile plot plot3 semilogx semilogy
    loglog stairs stem stem3 line animatedline scatter scatter3 fill fill3 patch area rectangle quiver quiver3
    text title subtitle sgtitle suptitle xlabel ylabel zlabel legend colorbar annotation xline yline xregion
    yregion image imagesc imshow pcolor heatmap bar barh bar3 histogram histogram2 errorbar boxplot boxchart
    pie polarplot fplot ezplot fimplicit fsurf surf surfc surface mesh meshc contour contourf contour3 clabel
    waterfall viscircles waitbar msgbox warndlg errordlg helpdlg uicontrol uitable uipanel uimenu findobj
    findall ancestor allchild copyobj gobjects hggroup hgtransform light camlight VideoWriter openfig newplot
    plotyy feather compass ribbon plotmatrix polar pie3 stackedplot ezsurf fmesh bubblechart swarmchart
""")
GRAPHICS = MAKE_HANDLES | _names("""
    hold ishold grid box axis xlim ylim zlim clim caxis xticks yticks zticks xticklabels yticklabels
    zticklabels xtickangle ytickangle xtickformat ytickformat yyaxis set get clf cla close shg drawnow refresh
    colormap colororder shading lighting material view daspect pbaspect linkaxes zoom pan rotate3d movegui
    fontsize fontname uistack addpoints clearpoints comet spy saveas savefig hgsave print exportgraphics
    copygraphics export_fig orient getframe frame2im rgb2ind imwrite movie writeVideo ishandle isgraphics
    isvalid uiwait waitfor ginput datacursormode beep sound soundsc clc home commandwindow
    writetable writecell xlswrite workspace openvar diary dbstop dbclear echo profile opengl
    truesize brighten parpool gcp
""")
# A statement that only calls one of these cannot change the result, so a gap in Octave need not end the run.
ONLY_SHOW = GRAPHICS | _names("disp display fprintf celldisp summary writematrix csvwrite dlmwrite")

# These read a string as they would read characters.
TAKE_TEXT = (
    GRAPHICS
    | TAKE_PATH
    | _names("""
    fprintf error warning assert input load save importdata exist cd mkdir addpath delete run rng eval evalc
    evalin assignin feval str2func str2double str2num strcmpi strncmp strncmpi strfind regexp regexpi fopen
    contains startsWith endsWith matches count strlength isfield rmfield getfield isKey ismember
    num2str datestr validatestring MException writematrix readmatrix matfile fileparts uigetfile
""")
)
# These also give a string when they are given one.
KEEP_STRING = _names("""
    sprintf strcat strrep regexprep upper lower strtrim strip replace erase append split strsplit join strjoin
    fullfile compose
""")
# These treat a string as one value, so a "literal" that is passed to them must stay a string.
SEE_STRING = KEEP_STRING | _names("""
    length numel size isempty isscalar isstring ischar class double horzcat vertcat cat repmat struct deal
    plus eq ne isequal string isa isStringScalar
""")

# Beyond those that Octave and Pygments list: newer functions, and toolboxes that such courses use.
_MORE_MATLAB = _names("""
    dictionary configureDictionary entries lookup combinations allfinite anynan anymissing clip isapprox
    createArray resize paddata trimdata mape rmse pagemtimes tensorprod readlines writelines readstruct
    writestruct extract lettersPattern digitsPattern formattedDisplayText isuniform parpool gcp parfeval
    gpuArray gather softmax onehotencode dlarray dlnetwork createGridWorld createMDP getActionInfo
    getObservationInfo train sim randsrc randerr makedist random nanmax nanmin nanmean nansum nanstd
    smooth vec2mat padarray imresize sym syms matlab java py System parallel coder mlreportgen import
    feature sky
""")


@cache
def matlab_functions() -> frozenset[str]:
    from pygments.lexer import words
    from pygments.lexers.matlab import MatlabLexer

    listed = (rule[0].words for rule in MatlabLexer.tokens["root"] if isinstance(rule[0], words))
    return _MORE_MATLAB.union(*listed)
